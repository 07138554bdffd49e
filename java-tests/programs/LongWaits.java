import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Waits for locks that outlast what a test does meanwhile. From before "ready", two threads are deadlocked on monitors,
 * two on ReentrantLocks, and one idles on a queue. It prints "deadlock", a time just before those waits. All times are
 * in nanoseconds since 1970.
 *
 * <p>Then it takes commands from its input, and answers each with "done" and the command:
 * <ul>
 * <li>"hold NAME" has the threads NAME.monitor and NAME.lock wait for locks that the main thread holds.
 * <li>"release NAME" lets them go on. Each prints THREAD.from and THREAD.to, and ends.
 * <li>"collect" runs a full collection.
 * </ul>
 */
public final class LongWaits {
    static final class Left { }

    static final class Right { }

    static final class Held { }

    static final BufferedReader COMMANDS = new BufferedReader(new InputStreamReader(System.in));
    static final CountDownLatch ALL_HOLD_ONE = new CountDownLatch(4);

    static long now() {
        return System.currentTimeMillis() * 1_000_000;
    }

    static void awaitTheOthers() {
        ALL_HOLD_ONE.countDown();
        while (ALL_HOLD_ONE.getCount() > 0) Thread.yield();
    }

    static void crossMonitors(Object first, Object second) {
        synchronized (first) {
            awaitTheOthers();
            synchronized (second) {
                Burn.sink++;
            }
        }
    }

    static void crossLocks(Lock first, Lock second) {
        first.lock();
        awaitTheOthers();
        second.lock();
    }

    static void idle() {
        try {
            new LinkedBlockingQueue<Object>().take();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static void report(long from, long to) {
        String name = Thread.currentThread().getName();
        System.out.println(name + ".from=" + from + "\n" + name + ".to=" + to);
    }

    static void enter(Object monitor) {
        long from = now();
        synchronized (monitor) {
            report(from, now());
        }
    }

    static void acquire(Semaphore lock) {
        long from = now();
        lock.acquireUninterruptibly();
        report(from, now());
    }

    static Thread start(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    /** Only a wait that has lasted is sure not to be one for a class's initialisation. */
    static void awaitBlocked(List<Thread> threads) throws InterruptedException {
        for (int rounds = 0; rounds < 10; Thread.sleep(2)) {
            rounds = threads.stream().anyMatch(thread -> thread.getState() == Thread.State.RUNNABLE) ? 0 : rounds + 1;
        }
    }

    /** Serves commands until `last`. */
    static void serve(String last) throws Exception {
        for (String line; (line = COMMANDS.readLine()) != null && !line.equals(last);) {
            if (line.startsWith("hold ")) {
                hold(line.substring("hold ".length()));
            } else {
                System.gc();
                System.out.println("done " + line);
            }
        }
    }

    static void hold(String name) throws Exception {
        Object monitor = new Held();
        Semaphore lock = new Semaphore(0);
        List<Thread> threads = new ArrayList<>();
        synchronized (monitor) {
            threads.add(start(name + ".monitor", () -> enter(monitor)));
            threads.add(start(name + ".lock", () -> acquire(lock)));
            awaitBlocked(threads);
            System.out.println("done hold " + name);
            serve("release " + name);
        }
        lock.release();
        for (Thread thread : threads) thread.join();
        System.out.println("done release " + name);
    }

    public static void main(String[] args) throws Exception {
        Object left = new Left();
        Object right = new Right();
        Lock upper = new ReentrantLock();
        Lock lower = new ReentrantLock(true);
        List<Thread> threads = new ArrayList<>();
        System.out.println("deadlock=" + now());
        threads.add(start("wantsRight", () -> crossMonitors(left, right)));
        threads.add(start("wantsLeft", () -> crossMonitors(right, left)));
        threads.add(start("wantsFair", () -> crossLocks(upper, lower)));
        threads.add(start("wantsUnfair", () -> crossLocks(lower, upper)));
        threads.add(start("idle", LongWaits::idle));
        awaitBlocked(threads);
        System.out.println("ready");
        serve("");
    }
}
