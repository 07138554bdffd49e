/** Hangs in dlopen, and so holds the dynamic loader's lock for good. */
public final class StuckLibrary {
    public static void main(String[] args) {
        System.loadLibrary("stuck_library");
    }
}
