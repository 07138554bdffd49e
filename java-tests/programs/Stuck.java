/** Begins a collection that never ends: see stuck.c. */
public final class Stuck {
    static native void jamCollector();

    public static void main(String[] args) {
        System.loadLibrary("stuck");
        jamCollector();
        System.gc();
    }
}
