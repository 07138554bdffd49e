import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/**
 * Runs Sql's step on H2 in args[0] threads named "work", until its standard input ends. Every 100 ms it prints the time
 * in milliseconds since the epoch, the steps so far, and the longest that a sleep of 1 ms took since the last line, in
 * nanoseconds.
 */
public final class SqlTimeline {
    private static final LongAdder STEPS = new LongAdder();

    static void work(String url) throws Exception {
        for (Work.Step step = Sql.open(url); ; STEPS.increment()) step.run();
    }

    static void report() {
        while (true) {
            long longest = 0;
            for (long start = System.nanoTime(), last = start; last - start < 100_000_000;) {
                LockSupport.parkNanos(1_000_000);
                long now = System.nanoTime();
                longest = Math.max(longest, now - last);
                last = now;
            }
            System.out.print(System.currentTimeMillis() + " " + STEPS.sum() + " " + longest + "\n");
        }
    }

    static void start(String name, Work.Step task) {
        Thread thread = new Thread(() -> {
            try {
                task.run();
            } catch (Exception e) {
                e.printStackTrace();
                System.exit(1);
            }
        }, name);
        thread.setDaemon(true);
        thread.start();
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < Integer.parseInt(args[0]); i++) {
            String url = "jdbc:h2:mem:x" + i + ";DB_CLOSE_ON_EXIT=FALSE";
            start("work", () -> work(url));
        }
        start("report", SqlTimeline::report);
        System.in.read();
    }
}
