/** Keeps a thread that C code started busy inside the C library, and records that through the C API. */
public final class InLibc {
    static native void run();

    public static void main(String[] args) {
        System.loadLibrary("in_libc");
        run();
    }
}
