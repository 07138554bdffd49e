/** Reports the line numbers and the size of its own bytecode as the JVM has it, which shows any instrumentation. */
public final class Rewritten {
    static {
        System.loadLibrary("rewritten");
    }

    static int line() {
        int line = 0;
        for (int i = 0; i < 2; i++) line = new Throwable().getStackTrace()[0].getLineNumber();
        return line;
    }

    /** Returns the size of the bytecode of line(). */
    static native int size();
}
