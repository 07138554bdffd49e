import java.util.concurrent.locks.LockSupport;

/**
 * Runs two methods in turn by the wall clock, as a frame loop or a job at a fixed rate does, and prints the CPU time
 * of each. The arguments are the seconds, the microseconds of each method, and those of the period.
 */
public final class Paced {
    static long sink;
    static final long[] spent = new long[2];

    static void computeUntil(long time) {
        while (System.nanoTime() < time) sink += Split.mix(sink, 2000);
    }

    static void first(long until) { computeUntil(until); }

    static void second(long until) { computeUntil(until); }

    public static void main(String[] args) throws Exception {
        long part = Long.parseLong(args[1]) * 1000;
        long period = Long.parseLong(args[2]) * 1000;
        long origin = System.nanoTime();
        Work.repeat(args, () -> {
            long start = origin + (System.nanoTime() - origin + period / 2) / period * period;
            LockSupport.parkNanos(start - System.nanoTime());
            long before = Work.cpuNanos();
            first(start + part);
            long between = Work.cpuNanos();
            second(start + 2 * part);
            spent[0] += between - before;
            spent[1] += Work.cpuNanos() - between;
            LockSupport.parkNanos(start + period - System.nanoTime());
        });
        System.out.println("first_ns=" + spent[0]);
        System.out.println("second_ns=" + spent[1]);
    }
}
