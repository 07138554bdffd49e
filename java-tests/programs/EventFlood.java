import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import sampler.Tag;

/**
 * Causes events as fast as it can, alternately under 1,500 frames and under a shallow stack. args[0] is the CPU time in
 * seconds, and args[1] the kind of event. Prints the true total of each of the two sites, and the CPU time of the
 * threads that caused the events.
 */
@SuppressWarnings("try")
public final class EventFlood {
    static final int FRAMES = 1500;
    static final Object MONITOR = new Object();
    static final Lock LOCK = new ReentrantLock(true);
    static final long[] TOTALS = new long[2];

    static long cpuNanos;
    static long steps;
    static volatile Object sink;

    /** Causes events. Returns the bytes or nanoseconds that a recording should show for them. */
    interface Site {
        long visit();
    }

    static long allocate() {
        long before = Allocating.THREADS.getThreadAllocatedBytes(Thread.currentThread().getId());
        for (int i = 0; i < 4000; i++) sink = new byte[500];
        return Allocating.THREADS.getThreadAllocatedBytes(Thread.currentThread().getId()) - before;
    }

    /** Parks while holding the lock, so that the other threads find it taken however few processors there are. */
    static void hold() {
        LockSupport.parkNanos(20_000);
    }

    static long enterMonitor() {
        long start = System.nanoTime();
        synchronized (MONITOR) {
            long waited = System.nanoTime() - start;
            hold();
            return waited;
        }
    }

    static long takeLock() {
        long start = System.nanoTime();
        LOCK.lock();
        long waited = System.nanoTime() - start;
        hold();
        LOCK.unlock();
        return waited;
    }

    static long nest(int scopes) {
        long start = System.nanoTime();
        long inner = 0;
        try (Tag.Scope scope = Tagged.ODD.enter()) {
            if (scopes > 1) inner = nest(scopes - 1);
            else LockSupport.parkNanos(1_500_000);
            return inner + System.nanoTime() - start;
        }
    }

    static long deep(int frames, Site site) {
        return frames > 1 ? deep(frames - 1, site) : site.visit();
    }

    static long shallow(Site site) {
        return site.visit();
    }

    static void visitFor(long nanos, Site site) {
        long[] totals = new long[2];
        long rounds = 0;
        do {
            totals[0] += deep(FRAMES, site);
            totals[1] += shallow(site);
            rounds++;
        } while (Work.cpuNanos() < nanos);
        synchronized (TOTALS) {
            TOTALS[0] += totals[0];
            TOTALS[1] += totals[1];
            steps += rounds;
            cpuNanos += Work.cpuNanos();
        }
    }

    static void inThreads(int count, long nanos, Site site) throws InterruptedException {
        Thread[] threads = new Thread[count];
        for (int i = 0; i < count; i++) {
            threads[i] = new Thread(null, () -> visitFor(nanos / count, site), "work", 16 << 20);
            threads[i].start();
        }
        for (Thread thread : threads) thread.join();
    }

    public static void main(String[] args) throws InterruptedException {
        long nanos = (long) (Double.parseDouble(args[0]) * 1e9);
        Allocating.THREADS.getCurrentThreadCpuTime();
        Work.cpuNanos();
        if (args[1].equals("allocations")) inThreads(1, nanos, EventFlood::allocate);
        if (args[1].equals("monitors")) inThreads(3, nanos, EventFlood::enterMonitor);
        if (args[1].equals("parks")) inThreads(3, nanos, EventFlood::takeLock);
        if (args[1].equals("scopes")) inThreads(1, nanos, () -> nest(1000));
        while (args[1].equals("short-threads") && cpuNanos < nanos) inThreads(1, 0, EventFlood::allocate);
        System.out.println("deep=" + TOTALS[0]);
        System.out.println("shallow=" + TOTALS[1]);
        System.out.println("steps=" + steps);
        System.out.println("cpu_ns=" + cpuNanos);
    }
}
