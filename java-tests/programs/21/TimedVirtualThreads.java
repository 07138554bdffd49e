import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAdder;

/** Virtual threads that change carriers within their calls. Four calls are slow; other threads compute meanwhile. */
public final class TimedVirtualThreads {
    private static final LongAdder INSIDE = new LongAdder();
    private static final LongAdder OUTSIDE = new LongAdder();

    static void brief() {
        long start = System.nanoTime();
        Thread.yield();
        Timed.rest(1_000_000);
        INSIDE.add(System.nanoTime() - start);
    }

    static void lengthy() {
        for (int i = 0; i < 20; i++) {
            within();
            Timed.rest(5_000_000);
        }
    }

    static void within() {
        Timed.spin(2_000_000);
    }

    static void beside() {
        for (int i = 0; i < 20; i++) {
            Timed.spin(2_000_000);
            Timed.rest(5_000_000);
        }
    }

    public static void main(String[] args) {
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 2000; i++) {
                threads.execute(() -> {
                    long start = System.nanoTime();
                    brief();
                    OUTSIDE.add(System.nanoTime() - start);
                });
            }
        }
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 4; i++) {
                threads.execute(() -> lengthy());
                threads.execute(() -> beside());
            }
        }
        System.out.println("inside=" + INSIDE + "\noutside=" + OUTSIDE);
    }
}
