import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** A lock with one condition. Its kind is "monitor", "lock", "write", or "timed" for an await with a time limit. */
final class Notifiable {
    private final Object monitor = new Holding.Guarded();
    private final Lock lock;
    private final Condition condition;
    private final boolean isTimed;

    private Notifiable(Lock lock, boolean isTimed) {
        this.lock = lock;
        this.isTimed = isTimed;
        condition = lock == null ? null : lock.newCondition();
    }

    static Notifiable of(String kind) {
        Lock lock = kind.equals("write") ? new ReentrantReadWriteLock().writeLock() : new ReentrantLock();
        return new Notifiable(kind.equals("monitor") ? null : lock, kind.equals("timed"));
    }

    void hold(Runnable inside) {
        if (lock != null) {
            Holding.holding(lock, inside);
            return;
        }
        synchronized (monitor) {
            inside.run();
        }
    }

    void await() {
        try {
            if (lock == null) {
                monitor.wait();
            } else if (isTimed) {
                condition.await(1, TimeUnit.HOURS);
            } else {
                condition.await();
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    void wakeAll() {
        if (lock == null) {
            monitor.notifyAll();
        } else {
            condition.signalAll();
        }
    }
}
