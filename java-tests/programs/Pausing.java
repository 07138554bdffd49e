import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Makes the JVM or its threads stand still, in the ways that the arguments name. `await` prints "ready" and
 * waits for a line.
 */
public final class Pausing {
    static volatile long sink;
    static volatile Object kept;
    static final CountDownLatch INITIALIZING = new CountDownLatch(1);
    static final CountDownLatch BOTH_INITIALIZING = new CountDownLatch(2);

    /** C2 leaves the polls out of these loops, with -XX:-UseCountedLoopSafepoints. */
    static long withoutPolls(int rounds) {
        long x = 1;
        for (int i = 0; i < rounds; i++) {
            for (int j = 0; j < rounds; j++) {
                x = x * 31 + (x >>> 7) + j;
            }
        }
        return x;
    }

    static Thread start(String name, Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void sleep(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static void dumpThreads() {
        kept = ManagementFactory.getThreadMXBean().dumpAllThreads(false, false);
    }

    /** Needs -Xbatch, so that the loops are compiled when the warm-up ends. */
    static void late() throws InterruptedException {
        for (int i = 0; i < 20_000; i++) {
            sink = withoutPolls(10);
        }
        dumpThreads();
        Thread late = start("late", () -> {
            for (int i = 0; i < 5; i++) {
                sink = withoutPolls(9000);
            }
        });
        while (late.isAlive()) {
            Thread.sleep(5);
            dumpThreads();
        }
    }

    static void flood() {
        Thread self = Thread.currentThread();
        long[] ids = {self.getId(), self.getId()};
        for (int i = 0; i < 3000; i++) {
            kept = ManagementFactory.getThreadMXBean().getThreadInfo(ids, 1);
        }
    }

    /** Keeps about 16 MB alive, and allocates 250 MB. */
    static void churn() {
        Object[] recent = new Object[16_000];
        for (int i = 0; i < 250_000; i++) {
            recent[i % recent.length] = new byte[1000];
        }
        kept = recent;
    }

    static final class Slow {
        static final long READY;

        static {
            INITIALIZING.countDown();
            sleep(1500);
            READY = System.nanoTime();
        }
    }

    static long needSlow() {
        long start = System.nanoTime();
        return Math.max(Slow.READY - start, 0);
    }

    /** A wait on an int[], as the JVM's own lock of a class is, must not pass for a wait for the class. */
    static void lookalike() {
        int[] lock = new int[0];
        synchronized (lock) {
            try {
                lock.wait();
            } catch (InterruptedException e) {
                sink++;
            }
        }
    }

    static void slowClass() throws InterruptedException {
        AtomicLong waited = new AtomicLong();
        start("initializer", () -> sink = Slow.READY);
        INITIALIZING.await();
        Thread lookalike = start("lookalike", Pausing::lookalike);
        List<Thread> waiters = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            waiters.add(start("waiter-" + i, () -> waited.addAndGet(needSlow())));
        }
        for (Thread waiter : waiters) {
            waiter.join();
        }
        lookalike.interrupt();
        System.out.println("waited=" + waited);
    }

    static int meet() {
        BOTH_INITIALIZING.countDown();
        while (BOTH_INITIALIZING.getCount() > 0) {
            sleep(1);
        }
        return 0;
    }

    static final class Hen {
        static final int AGE = meet() + Egg.AGE;
    }

    static final class Egg {
        static final int AGE = meet() + Hen.AGE;
    }

    static void deadlock() throws InterruptedException {
        start("hen", () -> sink = Hen.AGE);
        start("egg", () -> sink = Egg.AGE);
        BOTH_INITIALIZING.await();
        Thread.sleep(200);
    }

    static int surprised(int value) {
        return value < 0 ? (int) sink : value + 1;
    }

    /** Needs -Xbatch. The compiled method has never seen a negative value. */
    static void deoptimize() {
        for (int i = 0; i < 100_000; i++) {
            sink = surprised(i);
        }
        sink = surprised(-1);
    }

    static void run(String mode) throws Exception {
        switch (mode) {
            case "await":
                System.out.println("ready");
                while (System.in.read() > '\n') {
                    sink++;
                }
                break;
            case "late":
                late();
                break;
            case "flood":
                flood();
                break;
            case "churn":
                churn();
                break;
            case "gc":
                System.gc();
                break;
            case "class":
                slowClass();
                break;
            case "deadlock":
                deadlock();
                break;
            case "deopt":
                deoptimize();
                break;
            case "done":
                System.out.println("done");
                break;
            default:
                Thread.sleep(Long.parseLong(mode));
        }
    }

    public static void main(String[] args) throws Exception {
        for (String mode : args) {
            run(mode);
        }
    }
}
