/** Tells what the JVM holds of its own code. */
public final class Rewritten {
    static {
        System.loadLibrary("rewritten");
    }

    static int line() {
        int line = 0;
        for (int i = 0; i < 2; i++) line = new Throwable().getStackTrace()[0].getLineNumber();
        return line;
    }

    /** Of that method's bytecode. */
    static native int size();
}
