import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/**
 * Contends, in rounds, for two monitors of one class and for two ReentrantLocks. The thread NAME waits for the lock of
 * that name, which NAME.owner holds. Between the rounds, collections move the locks and the JVM deflates the monitors.
 */
public final class Twins {
    static final int ROUNDS = 3;

    static Object garbage;

    static Consumer<Runnable> newLock(String name) {
        garbage = new byte[100_000];
        Object monitor = new Holding.Guarded();
        Lock lock = new ReentrantLock();
        if (name.startsWith("lock")) return inside -> Holding.holding(lock, inside);
        return inside -> {
            synchronized (monitor) {
                inside.run();
            }
        };
    }

    static void contend(String name, Consumer<Runnable> lock) {
        Thread waiter = new Thread(() -> lock.accept(() -> garbage = null), name);
        try {
            lock.accept(() -> {
                waiter.start();
                while (waiter.getState() == Thread.State.RUNNABLE) Thread.yield();
                for (long end = System.nanoTime() + 20_000_000; System.nanoTime() < end;) {
                    LockSupport.parkNanos(5_000_000);
                }
            });
            waiter.join();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] args) throws Exception {
        Map<String, Consumer<Runnable>> locks = new TreeMap<>();
        for (String name : "monitor1 monitor2 lock1 lock2".split(" ")) locks.put(name, newLock(name));
        for (int round = 0; round < ROUNDS; round++) {
            for (String name : locks.keySet()) {
                Thread owner = new Thread(() -> contend(name, locks.get(name)), name + ".owner");
                owner.start();
                owner.join();
            }
            System.gc();
            Thread.sleep(300);
        }
    }
}
