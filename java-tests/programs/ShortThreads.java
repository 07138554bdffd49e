import java.util.concurrent.atomic.AtomicLong;

/**
 * Runs one short thread after another, each for less than a kernel tick, until they have used args[0] seconds of CPU
 * time. Prints that time. `first` has a quarter of each thread's work, and `second` the rest.
 */
public final class ShortThreads {
    static long sink;

    static void first() { sink += Split.mix(sink, 300_000); }

    static void second() { sink += Split.mix(sink, 900_000); }

    public static void main(String[] args) throws InterruptedException {
        AtomicLong used = new AtomicLong();
        Work.cpuNanos();
        while (used.get() < Double.parseDouble(args[0]) * 1e9) {
            Thread thread = new Thread(() -> {
                first();
                second();
                used.addAndGet(Work.cpuNanos());
            }, "work");
            thread.start();
            thread.join();
        }
        System.out.println("cpu_ns=" + used);
    }
}
