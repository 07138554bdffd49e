/** Uses up CPU time by the thread's own clock, however busy the machine is. */
public final class Burn {
    static long sink;

    static void java(long millis) {
        repeat(millis, () -> sink += Split.mix(sink, 200_000));
    }

    /**
     * Repeats the step for this much CPU time. The inner loop goes by the wall clock, because each read of the CPU
     * clock lets Linux preempt the thread between two ticks. On a busy machine, a thread that keeps reading that clock
     * is missed by most ticks, and gets few samples.
     */
    static void repeat(long millis, Runnable step) {
        long end = Work.cpuNanos() + millis * 1_000_000;
        for (long left = millis * 1_000_000; left > 0; left = end - Work.cpuNanos()) {
            long stop = System.nanoTime() + left;
            do {
                step.run();
            } while (System.nanoTime() < stop);
        }
    }

    /** args[0] is the CPU time in milliseconds. */
    public static void main(String[] args) {
        java(Long.parseLong(args[0]));
        System.out.println("cpu_ns=" + Work.cpuNanos());
    }
}
