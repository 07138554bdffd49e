import java.io.IOException;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Random;

/**
 * Runs the tasks of a program from harness.ProgramGenerator in turn, on a thread named "work". It warms them up, prints
 * "ready", and goes on until its standard input ends. Then it measures each task by the thread's CPU clock.
 */
public final class OracleDriver extends Thread {
    private static final long QUIET_NANOS = 150_000_000;
    private static final int MOST_QUIET_CHECKS = 20;

    private final Tasks tasks;
    private final long[] turnNanos;
    private final long[] repeats;
    private final long[] spent;
    private final long settleNanos;
    private final long measureNanos;
    private final Random random = new Random(1);
    private volatile boolean inputHasEnded;
    private long value = 1;

    public interface Tasks {
        long run(int task, long x, long repeats) throws Throwable;
    }

    /**
     * The arguments are two CPU times in seconds: to go on for after the input's end, and then to measure for.
     * `turnNanos` says how long each task's turn should take.
     */
    OracleDriver(String[] args, Tasks tasks, long... turnNanos) {
        super("work");
        this.tasks = tasks;
        this.turnNanos = turnNanos;
        settleNanos = (long) (Double.parseDouble(args[0]) * 1e9);
        measureNanos = (long) (Double.parseDouble(args[1]) * 1e9);
        repeats = new long[turnNanos.length];
        spent = new long[turnNanos.length];
        Arrays.fill(repeats, 1);
    }

    void runUntilDone() throws IOException, InterruptedException {
        Work.cpuNanos();
        start();
        while (System.in.read() >= 0) continue;
        inputHasEnded = true;
        join();
    }

    @Override
    public void run() {
        try {
            awaitCompilers();
            System.out.println("ready");
            while (!inputHasEnded) takeTurns(1);
            if (settleNanos > 0) {
                takeTurns(settleNanos);
                awaitCompilers();
            }
            Arrays.fill(spent, 0);
            System.out.println("measured_ns=" + measure());
            for (int task = 0; task < spent.length; task++) System.out.println("task" + task + "_ns=" + spent[task]);
        } catch (Throwable e) {
            e.printStackTrace();
            System.exit(1);
        }
    }

    /** Equal work takes equal time only once all methods have reached their last tier. */
    private void awaitCompilers() throws Throwable {
        CompilationMXBean compilers = ManagementFactory.getCompilationMXBean();
        for (int i = 0; compilers != null && i < MOST_QUIET_CHECKS; i++) {
            long millis = compilers.getTotalCompilationTime();
            takeTurns(QUIET_NANOS);
            if (compilers.getTotalCompilationTime() - millis < 5) return;
        }
    }

    private long measure() throws Throwable {
        return takeTurns(measureNanos);
    }

    /** The turns vary in length, so that they cannot fall into step with a timer. */
    private long takeTurns(long nanos) throws Throwable {
        long start = Work.cpuNanos();
        long now = start;
        while (now - start < nanos) {
            for (int task = 0; task < spent.length; task++) {
                long before = now;
                value = tasks.run(task, value, repeats[task]);
                now = Work.cpuNanos();
                spent[task] += now - before;
                double scale = (0.5 + random.nextDouble()) * turnNanos[task] / Math.max(1, now - before);
                repeats[task] = Math.max(1, Math.round(repeats[task] * Math.min(scale, 4)));
            }
        }
        return now - start;
    }
}
