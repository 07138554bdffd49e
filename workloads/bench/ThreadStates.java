import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.concurrent.locks.LockSupport;

/**
 * One thread for each way to run or block, plus args[1] threads that only load the CPU. Each prints its lifetime as
 * NAME_ns, and the part of it spent waiting for a CPU as NAME_queued_ns.
 */
public final class ThreadStates {
    static final Object monitor = new Object();
    static int polls, interrupted;

    static void compute(long micros) {
        for (long end = System.nanoTime() + micros * 1000; System.nanoTime() < end;) Split.mix(end, 1000);
    }

    static void computeAndPoll() {
        compute(1000);
        polls++;
        if (Native.pollInterrupted(2)) interrupted++;
    }

    static void holdMonitor() throws InterruptedException {
        synchronized (monitor) {
            Thread.sleep(20);
        }
        Thread.sleep(1);
    }

    static void live(long nanos, Work.Step step) {
        long start = System.nanoTime();
        try {
            while (System.nanoTime() - start < nanos) step.run();
            String queued = new String(Files.readAllBytes(Paths.get("/proc/thread-self/schedstat")),
                    StandardCharsets.US_ASCII).split(" ")[1];
            String name = Thread.currentThread().getName();
            System.out.println(name + "_queued_ns=" + queued);
            System.out.println(name + "_ns=" + (System.nanoTime() - start));
        } catch (Exception e) {
            e.printStackTrace();
            System.exit(1);
        }
    }

    static Thread start(String name, long nanos, Work.Step step) {
        Thread thread = new Thread(() -> live(nanos, step), name);
        thread.start();
        return thread;
    }

    public static void main(String[] args) throws Exception {
        long nanos = (long) (Double.parseDouble(args[0]) * 1e9);
        for (int i = 0; i < Integer.parseInt(args[1]); i++) start("load", nanos, () -> compute(1000));
        start("sleeps", nanos, () -> Thread.sleep(500));
        start("parks", nanos, () -> LockSupport.parkNanos(500_000_000));
        start("polls", nanos, () -> Native.pollInterrupted(500));
        start("holder", nanos, ThreadStates::holdMonitor);
        start("contends", nanos, ThreadStates::holdMonitor);
        start("computes and sleeps", nanos, () -> {
            compute(2000);
            Thread.sleep(3);
        });
        start("computes and parks", nanos, () -> {
            compute(1000);
            LockSupport.parkNanos(4_000_000);
        });
        start("computes and polls", nanos, ThreadStates::computeAndPoll).join();
        System.out.println("polls=" + polls);
        System.out.println("eintr=" + interrupted);
    }
}
