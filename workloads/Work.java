import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** Repeats one step on a thread named "work", then prints the CPU time that the thread used. */
public final class Work {
    private static final boolean ON_CPU_CLOCK = Boolean.getBoolean("work.cpu");

    public interface Step {
        void run() throws Exception;
    }

    public static long cpuNanos() {
        return Clock.THREADS.getCurrentThreadCpuTime();
    }

    /** Looking the bean up runs a stream, which would be part of the time that is measured. */
    private static final class Clock {
        static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    }

    /** args[0] is the duration in seconds: of the thread's CPU time with -Dwork.cpu=true. */
    public static void repeat(String[] args, Step step) throws InterruptedException {
        long nanos = (long) (Double.parseDouble(args[0]) * 1e9);
        cpuNanos();
        Thread thread = new Thread(null, () -> root(nanos, step), "work", 64 << 20);
        thread.start();
        thread.join();
    }

    /** Every complete stack of the thread holds this frame. */
    private static void root(long nanos, Step step) {
        long steps = 0;
        try {
            // The CPU clock is a system call, so it is kept out of the inner loop.
            for (long left = nanos; left > 0; left = ON_CPU_CLOCK ? nanos - cpuNanos() : 0) {
                for (long end = System.nanoTime() + left; System.nanoTime() < end; steps++) {
                    step.run();
                }
            }
        } catch (Exception e) {
            e.printStackTrace();
            System.exit(1);
        }
        System.out.println("steps=" + steps);
        System.out.println("cpu_ns=" + cpuNanos());
    }
}
