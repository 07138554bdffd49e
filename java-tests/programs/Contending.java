import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import sampler.Tag;

/**
 * Waits for locks of several kinds that a pool's thread holds, and prints the time waited. The pool's thread also parks
 * while idle, which must not count as contention.
 */
@SuppressWarnings("try")
public final class Contending {
    static final class Guarded { }

    static final Guarded TILL = new Guarded();
    static final Lock PLAIN = new ReentrantLock();
    static final ReentrantReadWriteLock SHARED = new ReentrantReadWriteLock();

    static void monitor(Runnable inside) {
        synchronized (TILL) {
            inside.run();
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

    static void reentrant(Runnable inside) {
        holding(PLAIN, inside);
    }

    static void reading(Runnable inside) {
        holding(SHARED.readLock(), inside);
    }

    static void contend(ExecutorService pool, String name, Consumer<Runnable> holder, Consumer<Runnable> waiter)
            throws Exception {
        long[] nanos = {0};
        Runnable stop = () -> nanos[0] += System.nanoTime();
        for (int i = 0; i < 8; i++) {
            Semaphore held = new Semaphore(0);
            Future<?> holding = pool.submit(() -> holder.accept(() -> {
                held.release();
                LockSupport.parkNanos(40_000_000);
            }));
            while (!held.tryAcquire()) Thread.yield();
            try (Tag.Scope scope = Tagged.ODD.enter()) {
                nanos[0] -= System.nanoTime();
                waiter.accept(stop);
            }
            holding.get();
            Thread.sleep(5);
        }
        System.out.println(name + "=" + nanos[0]);
    }

    static void barge() {
        long nanos = 0;
        for (int i = 0; i < 1500; i++) {
            long start = System.nanoTime();
            PLAIN.lock();
            long held = System.nanoTime();
            if (held - start >= 1_000_000) nanos += held - start;
            while (System.nanoTime() - held < 200_000) Burn.sink++;
            PLAIN.unlock();
        }
        System.out.println(Thread.currentThread().getName() + "=" + nanos);
    }

    static void contendAll() throws Exception {
        ExecutorService pool = Executors.newSingleThreadExecutor(work -> new Thread(work, "pool"));
        contend(pool, "monitor", Contending::monitor, Contending::monitor);
        contend(pool, "reentrant", Contending::reentrant, Contending::reentrant);
        contend(pool, "reading", inside -> holding(SHARED.writeLock(), inside), Contending::reading);
        pool.shutdown();
        Thread other = new Thread(Contending::barge, "other");
        other.start();
        barge();
        other.join();
    }

    /** With the property "switch", an extra first round runs with the option `lock` switched off. */
    public static void main(String[] args) throws Exception {
        if (Boolean.getBoolean("switch")) {
            sampler.Sampler.set("lock=1ms,alloc=8k,live");
            sampler.Sampler.set("lock=off,alloc=off");
            contendAll();
            sampler.Sampler.set("lock=1ms");
        }
        contendAll();
    }
}
