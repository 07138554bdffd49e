/** Has C code start a thread that the JVM never hears of: see foreign.c. */
public final class Foreign {
    /** Returns the CPU time that the thread used. */
    static native long runThread(long nanos);

    public static void main(String[] args) {
        System.loadLibrary("foreign");
        System.out.println("cpu_ns=" + runThread(1_000_000_000));
    }
}
