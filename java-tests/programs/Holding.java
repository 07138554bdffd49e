import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.StampedLock;
import java.util.function.Consumer;

/**
 * Holds locks in known methods while other threads wait. Each argument is a scene and a kind of lock, as in
 * "phases.monitor". That is also how its threads' names begin, and they end in "holder" or "waiter". For each argument
 * it prints NAME.waited, the time that its threads waited, and NAME.METHOD, the part of that in which the owner was in
 * that method. The property "millis" is the length of a scene. With "attach", it first waits for a line of input.
 * With "waitedMillis", a scene goes on until its threads have waited that long in all.
 * With "virtual", its threads are virtual. With "garbage", young collections keep moving the locks.
 */
public final class Holding {
    static final class Guarded { }

    static final class Registry {
        static synchronized void run(Runnable inside) {
            inside.run();
        }
    }

    static final long MILLISECOND = 1_000_000;
    static final long NANOS = Long.getLong("millis", 1000) * MILLISECOND;
    static final long LEAST_WAITED = Long.getLong("waitedMillis", 0) * MILLISECOND;

    static final ThreadFactory THREADS = Boolean.getBoolean("virtual") ? virtualThreads() : Thread::new;

    static volatile long sink;
    static volatile Object garbage;

    final String name;
    final String kind;
    final long end = System.nanoTime() + NANOS;
    final List<Thread> threads = new ArrayList<>();
    final Queue<long[]> waits = new ConcurrentLinkedQueue<>();
    final LongAdder waited = new LongAdder();
    final Map<String, Queue<long[]>> holds = new TreeMap<>();

    Holding(String name) {
        this.name = name;
        kind = name.substring(name.indexOf('.') + 1);
        for (String method : "compute computeMore doze".split(" ")) holds.put(method, new ConcurrentLinkedQueue<>());
    }

    static ThreadFactory virtualThreads() {
        try {
            return (ThreadFactory) Class.forName("java.lang.Thread$Builder").getMethod("factory")
                    .invoke(Thread.class.getMethod("ofVirtual").invoke(null));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    static void holding(Lock lock, Runnable inside) {
        lock.lock();
        try {
            inside.run();
        } finally {
            lock.unlock();
        }
    }

    Consumer<Runnable> newUntimedLock() {
        if (kind.equals("monitor")) {
            Object monitor = new Guarded();
            return inside -> {
                synchronized (monitor) {
                    inside.run();
                }
            };
        }
        if (kind.equals("static")) return Registry::run;
        if (kind.equals("permit")) {
            Semaphore permit = new Semaphore(1);
            return inside -> {
                permit.acquireUninterruptibly();
                inside.run();
                permit.release();
            };
        }
        Lock lock = kind.equals("write") ? new ReentrantReadWriteLock().writeLock() : new ReentrantLock();
        return inside -> holding(lock, inside);
    }

    Consumer<Runnable> newLock() {
        Consumer<Runnable> lock = newUntimedLock();
        return inside -> {
            long[] wait = {System.nanoTime(), 0};
            lock.accept(() -> {
                wait[1] = System.nanoTime();
                inside.run();
            });
            waits.add(wait);
            waited.add(wait[1] - wait[0]);
        };
    }

    static void spin(long until) {
        for (long value = sink; System.nanoTime() < until; sink = value) {
            for (int i = 0; i < 2000; i++) value = value * 31 + (value >>> 7);
        }
    }

    void compute(long nanos) {
        long start = System.nanoTime();
        spin(start + nanos);
        holds.get("compute").add(new long[] {start, System.nanoTime()});
    }

    void computeMore(long nanos) {
        long start = System.nanoTime();
        spin(start + nanos);
        holds.get("computeMore").add(new long[] {start, System.nanoTime()});
    }

    void doze(long nanos) {
        long start = System.nanoTime();
        while (System.nanoTime() < start + nanos) LockSupport.parkNanos(start + nanos - System.nanoTime());
        holds.get("doze").add(new long[] {start, System.nanoTime()});
    }

    void add(String role, Runnable work) {
        Thread thread = THREADS.newThread(work);
        thread.setName(name + "." + role);
        threads.add(thread);
    }

    boolean isOver() {
        return System.nanoTime() >= end && waited.sum() >= LEAST_WAITED;
    }

    void repeat(String role, int count, long pause, Runnable step) {
        for (int i = 0; i < count; i++) {
            add(role, () -> {
                for (; !isOver(); LockSupport.parkNanos(pause)) step.run();
            });
        }
    }

    /**
     * The waiters never ask for the lock again, but wait on it, and the holder wakes them all at the start of each
     * hold. In the scene "late" there is one hold, after a time in which nobody wants the lock.
     */
    void planReentries(boolean isLate) {
        Notifiable lock = Notifiable.of(kind);
        long[] wokenAt = new long[20];
        boolean[] isOver = {false};
        Runnable wake = () -> {
            for (int i = 0; i < wokenAt.length; i++) wokenAt[i] = wokenAt[i] == 0 ? System.nanoTime() : wokenAt[i];
            lock.wakeAll();
        };
        CountDownLatch waiting = new CountDownLatch(wokenAt.length);
        for (int i = 0; i < wokenAt.length; i++) {
            int own = i;
            add("waiter", () -> lock.hold(() -> {
                for (waiting.countDown(); !isOver[0];) {
                    wokenAt[own] = 0;
                    lock.await();
                    if (wokenAt[own] != 0) waits.add(new long[] {wokenAt[own], System.nanoTime()});
                }
            }));
        }
        add("holder", () -> {
            while (waiting.getCount() > 0) LockSupport.parkNanos(MILLISECOND);
            // The shares are meant for a blame thread that is awake, and a park on a lock wakes it.
            if (!isLate) LockSupport.parkNanos(new StampedLock(), 1);
            for (long until = System.nanoTime() + NANOS / 2; isLate && System.nanoTime() < until;) {
                LockSupport.parkNanos(NANOS / 2);
            }
            do {
                lock.hold(() -> {
                    wake.run();
                    if (!isLate) compute(30 * MILLISECOND);
                    doze(isLate ? 2 * NANOS : 70 * MILLISECOND);
                });
                LockSupport.parkNanos(5 * MILLISECOND);
            } while (System.nanoTime() < end);
            lock.hold(() -> {
                isOver[0] = true;
                wake.run();
            });
        });
    }

    void plan(String scene) {
        if (scene.equals("notified") || scene.equals("late")) {
            planReentries(scene.equals("late"));
            return;
        }
        Consumer<Runnable> lock = newLock();
        if (scene.equals("brief")) {
            repeat("holder", 3, 1, () -> lock.accept(() -> compute(100_000)));
            repeat("holder", 3, 1, () -> lock.accept(() -> computeMore(300_000)));
            return;
        }
        if (scene.equals("starved")) { // On one carrier, which the holder keeps for a while after it has let go.
            repeat("waiter", 1, MILLISECOND, () -> lock.accept(() -> sink++));
            repeat("holder", 1, MILLISECOND, () -> {
                lock.accept(() -> doze(40 * MILLISECOND));
                spin(System.nanoTime() + 60 * MILLISECOND);
            });
            return;
        }
        repeat("waiter", 20, MILLISECOND, () -> lock.accept(() -> sink++));
        if (scene.equals("single")) {
            repeat("holder", 1, MILLISECOND, () -> lock.accept(() -> doze(NANOS / 2)));
        } else if (scene.equals("phases")) {
            repeat("holder", 1, MILLISECOND, () -> lock.accept(() -> {
                compute(30 * MILLISECOND);
                doze(70 * MILLISECOND);
            }));
        } else {
            Consumer<Runnable> inner = newLock();
            repeat("middle", 1, MILLISECOND, () -> lock.accept(() -> inner.accept(() -> sink++)));
            repeat("holder", 1, 5 * MILLISECOND, () -> inner.accept(() -> doze(NANOS / 2)));
        }
    }

    /** The sum of the times from each of the sorted moments to `time`, for those that come before it. */
    static long sumSince(long[] moments, long[] sums, long time) {
        int found = Arrays.binarySearch(moments, time);
        int count = found < 0 ? -found - 1 : found;
        return count * time - (count == 0 ? 0 : sums[count - 1]);
    }

    void report() {
        long[][] moments = new long[2][];
        long[][] sums = new long[2][];
        for (int side : new int[] {0, 1}) {
            moments[side] = waits.stream().mapToLong(wait -> wait[side]).sorted().toArray();
            sums[side] = moments[side].clone();
            Arrays.parallelPrefix(sums[side], Long::sum);
        }
        System.out.println(name + ".waited=" + waits.stream().mapToLong(wait -> wait[1] - wait[0]).sum());
        holds.forEach((method, all) -> System.out.println(name + "." + method + "=" + all.stream().mapToLong(hold ->
                sumSince(moments[0], sums[0], hold[1]) - sumSince(moments[1], sums[1], hold[1])
                - sumSince(moments[0], sums[0], hold[0]) + sumSince(moments[1], sums[1], hold[0])).sum()));
    }

    public static void main(String[] args) throws Exception {
        System.out.println("ready");
        if (Boolean.getBoolean("attach")) System.in.read();
        for (String name : args) {
            Holding scene = new Holding(name);
            scene.plan(name.substring(0, name.indexOf('.')));
            scene.threads.forEach(Thread::start);
            for (; Boolean.getBoolean("garbage") && System.nanoTime() < scene.end; Thread.sleep(10)) {
                for (int i = 0; i < 40; i++) garbage = new byte[10_000];
            }
            for (Thread thread : scene.threads) thread.join();
            scene.report();
        }
        System.out.println("done");
        while (Boolean.getBoolean("attach") && System.in.read() >= 0) sink++;
    }
}
