/** Begins a collection that never ends: see stuck_collector.c. */
public final class StuckCollector {
    static native void jamCollector();

    public static void main(String[] args) {
        System.loadLibrary("stuck_collector");
        jamCollector();
        System.gc();
    }
}
