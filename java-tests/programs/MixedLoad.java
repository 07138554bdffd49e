import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.ReentrantLock;

/** For args[0] rounds, two threads compute, allocate and contend for two locks. A third thread waits for work. */
public final class MixedLoad {
    static final Object monitor = new Object();
    static final ReentrantLock lock = new ReentrantLock();
    static volatile Object kept;

    static void allocate() { for (int i = 0; i < 100; i++) kept = new long[10_000]; }

    static void holdMonitor() {
        synchronized (monitor) {
            Burn.java(25);
        }
    }

    static void holdLock() {
        lock.lock();
        try {
            Burn.java(25);
        } finally {
            lock.unlock();
        }
    }

    static void idle(BlockingQueue<String> work) {
        try {
            work.take();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    static void together(int rounds, Runnable step) throws InterruptedException {
        Runnable loop = () -> {
            for (int i = 0; i < rounds; i++) step.run();
        };
        Thread other = new Thread(loop, "other");
        other.start();
        loop.run();
        other.join();
    }

    public static void main(String[] args) throws Exception {
        int rounds = Integer.parseInt(args[0]);
        BlockingQueue<String> work = new LinkedBlockingQueue<>();
        Thread idler = new Thread(() -> idle(work), "idler");
        idler.start();
        together(rounds, MixedLoad::holdMonitor);
        together(rounds, MixedLoad::holdLock);
        together(rounds, () -> {
            allocate();
            Split.roundTrip();
            Native.pollInterrupted(10);
        });
        work.add("done");
        idler.join();
    }
}
