import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/**
 * 10,000 virtual threads (JDK 21+) that descend 20 to 400 frames, sleep, and then compute with only
 * their top frames thawed: for args[0] seconds of CPU time in all.
 */
public final class DeepVirtualThreads {
    static final int COUNT = 10_000, TRIAL_ROUNDS = 20_000_000;
    static long sink;

    /** By reflection, so that this compiles for Java 8 like the other programs. */
    static ExecutorService virtualThreads() throws ReflectiveOperationException {
        return (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    }

    static void finish(ExecutorService threads) throws InterruptedException {
        threads.shutdown();
        threads.awaitTermination(1, TimeUnit.DAYS);
    }

    /** Every complete stack of a task holds this frame. */
    static long entry(int depth, int rounds) throws InterruptedException {
        Thread.currentThread().setName("task");
        sink += descend(depth, rounds);
        return sink;
    }

    static long descend(int depth, int rounds) throws InterruptedException {
        if (depth > 1) return descend(depth - 1, rounds) + 1;
        Thread.sleep(10);
        return Split.mix(sink, rounds);
    }

    /** A virtual thread has no CPU clock, so the number of rounds is calibrated beforehand. */
    static double nanosPerRound() {
        sink += Split.mix(sink, TRIAL_ROUNDS);
        long start = Work.cpuNanos();
        sink += Split.mix(sink, TRIAL_ROUNDS);
        return (double) (Work.cpuNanos() - start) / TRIAL_ROUNDS;
    }

    public static void main(String[] args) throws Exception {
        int rounds = (int) (Double.parseDouble(args[0]) * 1e9 / COUNT / nanosPerRound());
        ExecutorService threads = virtualThreads();
        for (int i = 0; i < COUNT; i++) {
            int depth = 20 + i % 381;
            threads.submit(() -> entry(depth, rounds));
        }
        finish(threads);
    }
}
