/** Runs Waits in a process that is not dumpable, as one with file capabilities is: see non_dumpable.c. */
public final class NonDumpable {
    static native boolean forbidDumps();

    public static void main(String[] args) throws Exception {
        System.loadLibrary("non_dumpable");
        if (!forbidDumps()) throw new IllegalStateException("prctl failed");
        Waits.main(args);
    }
}
