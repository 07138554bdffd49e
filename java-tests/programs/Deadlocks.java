import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * Makes a cycle of threads for each argument, and prints "ready" once they all wait. An argument has a letter for each
 * lock: m for a monitor, r for a ReentrantLock, w for a write lock, and t for one that is tried with a time limit. The
 * thread ARGUMENT-N holds lock N and wants the next. The argument "lively" starts threads that take two locks in either
 * order, but let go of the first before they wait for the second; and "abandoned" one that waits for a lock whose
 * owner has ended. The first of two locks can be one on which the second thread waits, until the first wakes it: M for
 * a monitor, R and W for a Condition of those locks, and T for an await with a time limit. With U it is never woken,
 * which is no deadlock. The property "virtual" is as for Holding.
 */
public final class Deadlocks {
    static final class Account { }

    static final class Tried {
        final Lock lock = new ReentrantLock();
    }

    static Object newLock(char kind) {
        if (Character.isUpperCase(kind)) {
            return Notifiable.of(kind == 'M' ? "monitor" : kind == 'W' ? "write" : kind == 'T' ? "timed" : "lock");
        }
        if (kind == 'm') return new Account();
        if (kind == 't') return new Tried();
        return kind == 'r' ? new ReentrantLock() : new ReentrantReadWriteLock().writeLock();
    }

    static void take(Object lock, Runnable inside) {
        if (lock instanceof Notifiable) {
            ((Notifiable) lock).hold(inside);
            return;
        }
        if (lock instanceof Account) {
            synchronized (lock) {
                inside.run();
            }
            return;
        }
        try {
            if (lock instanceof Lock) ((Lock) lock).lock();
            if (lock instanceof Tried && !((Tried) lock).lock.tryLock(1, TimeUnit.HOURS)) return;
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        inside.run();
        (lock instanceof Lock ? (Lock) lock : ((Tried) lock).lock).unlock();
    }

    static Thread start(String name, Runnable work) {
        Thread thread = Holding.THREADS.newThread(work);
        thread.setName(name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void cycle(String kinds, List<Thread> threads) {
        Object[] locks = kinds.chars().mapToObj(kind -> newLock((char) kind)).toArray();
        CountDownLatch allHoldOne = new CountDownLatch(locks.length);
        for (int i = 0; i < locks.length; i++) {
            Object own = locks[i];
            Object next = locks[(i + 1) % locks.length];
            threads.add(start(kinds + "-" + i, () -> take(own, () -> {
                allHoldOne.countDown();
                while (allHoldOne.getCount() > 0) Thread.yield();
                take(next, Thread::yield);
            })));
        }
    }

    static void cycleThroughAwait(String kinds, List<Thread> threads) throws InterruptedException {
        Notifiable first = (Notifiable) newLock(kinds.charAt(0));
        Object second = newLock(kinds.charAt(1));
        CountDownLatch holdsBoth = new CountDownLatch(1);
        threads.add(start(kinds + "-1", () -> take(second, () -> take(first, () -> {
            holdsBoth.countDown();
            while (true) first.await();
        }))));
        holdsBoth.await();
        threads.add(start(kinds + "-0", () -> take(first, () -> {
            if (kinds.charAt(0) != 'U') first.wakeAll();
            take(second, Thread::yield);
        })));
    }

    static void lively() {
        Object[] locks = {newLock('m'), newLock('r'), newLock('m'), newLock('r')};
        for (int i = 0; i < 8; i++) {
            int step = i % 2 * 2 + 1;
            start("lively", () -> {
                for (int at = 0; true; at = (at + step) % locks.length) {
                    take(locks[at], () -> LockSupport.parkNanos(200_000));
                }
            });
        }
    }

    static Thread abandon() throws InterruptedException {
        Lock lock = new ReentrantLock();
        start("careless", lock::lock).join();
        return start("abandoned", lock::lock);
    }

    public static void main(String[] args) throws Exception {
        List<Thread> threads = new ArrayList<>();
        for (String kinds : args) {
            if (kinds.equals("lively")) {
                lively();
            } else if (kinds.equals("abandoned")) {
                threads.add(abandon());
            } else if (Character.isUpperCase(kinds.charAt(0))) {
                cycleThroughAwait(kinds, threads);
            } else {
                cycle(kinds, threads);
            }
        }
        LongWaits.awaitBlocked(threads);
        System.out.println("ready");
        LongWaits.serve("");
    }
}
