import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Three threads that do little but wait for one another, for args[0] seconds. args[1] is "monitors" or "locks", or
 * "parks" for parks that are not for a lock. Prints the number of turns, and the CPU time of the process.
 */
public final class TakingTurns {
    static final Object MONITOR = new Object();
    static final Lock LOCK = new ReentrantLock(true);

    static void pause() {
        LockSupport.parkNanos(MONITOR, 20_000);
    }

    static void turn(String kind) {
        if (kind.equals("monitors")) {
            synchronized (MONITOR) {
                pause();
            }
            Thread.yield();
        } else if (kind.equals("locks")) {
            Holding.holding(LOCK, TakingTurns::pause);
        } else {
            pause();
        }
    }

    static long processNanos() {
        return ((com.sun.management.OperatingSystemMXBean) java.lang.management.ManagementFactory
                .getOperatingSystemMXBean()).getProcessCpuTime();
    }

    public static void main(String[] args) throws Exception {
        Semaphore turns = new Semaphore(0);
        for (int i = 0; i < 3; i++) {
            Deadlocks.start("work", () -> {
                for (; true; turns.release()) turn(args[1]);
            });
        }
        processNanos();
        turns.acquire(3000);
        long before = processNanos();
        turns.drainPermits();
        Thread.sleep((long) (Double.parseDouble(args[0]) * 1000));
        System.out.println("steps=" + turns.drainPermits() + "\ncpu_ns=" + (processNanos() - before));
    }
}
