import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/**
 * Idles until its standard input is closed. Whenever a file named "go" is in its working folder, its thread "work"
 * takes one step, prints what that took, and removes the file. args[0] is a step's CPU time in milliseconds.
 */
public final class Steps {
    static final int CALLS = 1000;
    static volatile Object sink;

    static final class Brief { }

    static final class Lengthy { }

    /** A class of its own, since `calls` leaves alone one whose loop is running. */
    static final class Calls {
        static void first() {
            sink = null;
        }

        static void second() {
            sink = null;
        }
    }

    static void compute(long millis) {
        Burn.java(millis);
    }

    static void allocate(long millis) {
        for (long i = 0; i < 200 * millis; i++) sink = new byte[1000];
    }

    /** Waits at least that long for the monitor, which the thread "holder" has. */
    static void contend(Object monitor, long millis) throws InterruptedException {
        Thread waiter = Thread.currentThread();
        CountDownLatch held = new CountDownLatch(1);
        Thread holder = new Thread(() -> {
            synchronized (monitor) {
                held.countDown();
                while (waiter.getState() != Thread.State.BLOCKED) LockSupport.parkNanos(100_000);
                long end = System.nanoTime() + millis * 1_000_000;
                while (System.nanoTime() < end) LockSupport.parkNanos(end - System.nanoTime());
            }
        }, "holder");
        holder.start();
        held.await();
        synchronized (monitor) {
            sink = monitor;
        }
    }

    static long allocatedBytes() {
        return ((com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean())
                .getThreadAllocatedBytes(Thread.currentThread().getId());
    }

    static void step(long millis) throws InterruptedException {
        long cpu = Work.cpuNanos();
        compute(millis);
        cpu = Work.cpuNanos() - cpu;
        long bytes = allocatedBytes();
        allocate(millis);
        bytes = allocatedBytes() - bytes;
        for (int i = 0; i < CALLS; i++) {
            Calls.first();
            Calls.second();
            Calls.second();
        }
        contend(new Brief(), 2);
        contend(new Lengthy(), millis / 2);
        System.out.println("cpu_ns=" + cpu + "\nbytes=" + bytes);
    }

    static void work(long millis) {
        try {
            step(4);
            System.out.println("ready");
            for (File order = new File("go"); ; LockSupport.parkNanos(2_000_000)) {
                if (!order.exists()) continue;
                step(millis);
                if (!order.delete()) System.exit(1);
            }
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static void idle() {
        while (true) LockSupport.park();
    }

    static void startDaemon(String name, Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        thread.start();
    }

    public static void main(String[] args) throws IOException {
        startDaemon("idle", Steps::idle);
        startDaemon("work", () -> work(Long.parseLong(args[0])));
        System.in.read();
    }
}
