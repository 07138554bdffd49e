/** Uses up CPU time by the thread's own clock, however busy the machine is. */
public final class Burn {
    static long sink;

    static void java(long millis) {
        repeat(millis, () -> sink += Split.mix(sink, 200_000));
    }

    /** Repeats the step for this much CPU time. */
    static void repeat(long millis, Runnable step) {
        for (long end = Work.cpuNanos() + millis * 1_000_000; Work.cpuNanos() < end;) step.run();
    }

    /** args[0] is the CPU time in milliseconds. */
    public static void main(String[] args) {
        java(Long.parseLong(args[0]));
        System.out.println("cpu_ns=" + Work.cpuNanos());
    }
}
