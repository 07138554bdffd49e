/** Runs Waits in a process that is not dumpable, as one with file capabilities is: see secretive.c. */
public final class Secretive {
    static native boolean forbidDumps();

    public static void main(String[] args) throws Exception {
        System.loadLibrary("secretive");
        if (!forbidDumps()) throw new IllegalStateException("prctl failed");
        Waits.main(args);
    }
}
