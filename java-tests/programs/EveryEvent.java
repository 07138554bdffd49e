import java.util.concurrent.locks.ReentrantLock;
import sampler.Counter;
import sampler.Tag;

/** Gives cause for every type of event, until its standard input ends. */
@SuppressWarnings("try")
public final class EveryEvent {
    static final Counter ORDERS = Counter.of("shop.orders");
    static final Object MONITOR = new Object();
    static final ReentrantLock LOCK = new ReentrantLock();
    static volatile Object kept;

    static void order(long number) throws InterruptedException {
        try (Tag.Scope tag = Tag.of("order").enter(); Tag.Scope span = Tag.span(number, number, number)) {
            ORDERS.add(1);
            kept = new long[100_000];
            synchronized (MONITOR) {
                Symbols.total(1_000_000);
                Thread.sleep(5);
            }
        }
        LOCK.lock();
        try {
            Split.mix(number, 200_000);
            Thread.sleep(10);
        } finally {
            LOCK.unlock();
        }
    }

    static void work() {
        try {
            for (long number = 1;; number++) order(number);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("stripped");
        for (int i = 0; i < 3; i++) {
            Thread thread = new Thread(EveryEvent::work, "work");
            thread.setDaemon(true);
            thread.start();
        }
        Thread.sleep(300);
        System.gc();
        System.out.println("ready");
        System.in.read();
    }
}
