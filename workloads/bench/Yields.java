import java.util.concurrent.ExecutorService;

/** A virtual thread (JDK 21+) that yields for args[0] seconds, after as long a warm-up. */
public final class Yields {
    static final int BATCH = 1000;

    static long picosPerYield(long nanos) {
        long start = System.nanoTime(), yields = 0;
        for (; System.nanoTime() - start < nanos; yields += BATCH) yieldBatch();
        return (System.nanoTime() - start) * 1000 / yields;
    }

    static void yieldBatch() { for (int i = 0; i < BATCH; i++) Thread.yield(); }

    public static void main(String[] args) throws Exception {
        // With a second carrier, the time would go into waking it.
        System.setProperty("jdk.virtualThreadScheduler.parallelism", "1");
        long nanos = (long) (Double.parseDouble(args[0]) * 1e9);
        ExecutorService threads = DeepVirtualThreads.virtualThreads();
        threads.execute(() -> {
            picosPerYield(nanos);
            System.out.println("yield_ps=" + picosPerYield(nanos));
        });
        DeepVirtualThreads.finish(threads);
    }
}
