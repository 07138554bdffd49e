/**
 * Runs C code that is hard to sample: a thread that the JVM does not know, one long system call, a thread that blocks
 * all signals, and one that avoids the kernel's ticks. See hard_to_sample.c.
 */
public final class HardToSample {
    /** Each of these returns the CPU time that it used. */
    static native long runThread(long nanos);

    static native long callForLong(long nanos);

    static native long spinWithoutSignals(long nanos);

    static native long dodgeTicks(long nanos);

    static native void blockSignals();

    /** Then it is as if the timer had not fired since blockSignals. */
    static native void discardPendingSignals();

    public static void main(String[] args) throws InterruptedException {
        System.loadLibrary("hard_to_sample");
        if (args.length == 0) {
            System.out.println("cpu_ns=" + runThread(1_000_000_000));
        } else if (args[0].equals("dodging")) {
            System.out.println("cpu_ns=" + dodgeTicks(2_800_000_000L));
        } else if (args[0].equals("ending")) {
            Thread thread = new Thread(() -> {
                blockSignals();
                Burn.java(100);
                System.out.println("cpu_ns=" + Work.cpuNanos());
                discardPendingSignals();
            }, "work");
            thread.start();
            thread.join();
        } else {
            System.out.println("call_ns=" + callForLong(1_300_000_000));
            spinWithoutSignals(1_300_000_000);
        }
    }
}
