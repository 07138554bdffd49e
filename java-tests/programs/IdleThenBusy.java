import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/**
 * Parks args[0] threads. Then a new thread works for a second of CPU time, and after it the first of the parked ones,
 * which by then may have lost its place to the new one. Last, twenty short threads work in turn. Each name prints
 * the CPU time of its work.
 */
public final class IdleThenBusy {
    static void work() {
        long start = Work.cpuNanos();
        Burn.java(1000);
        System.out.println(Thread.currentThread().getName() + "=" + (Work.cpuNanos() - start));
    }

    static Thread start(String name, Runnable task) {
        Thread thread = new Thread(null, task, name, 256 << 10);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    public static void main(String[] args) throws InterruptedException {
        CountDownLatch turn = new CountDownLatch(1);
        Thread early = start("early", () -> {
            while (turn.getCount() > 0) LockSupport.park();
            work();
        });
        for (int i = 1; i < Integer.parseInt(args[0]); i++) {
            start("idle-" + i, () -> {
                while (true) LockSupport.park();
            });
        }
        start("late", IdleThenBusy::work).join();
        turn.countDown();
        LockSupport.unpark(early);
        early.join();
        long[] used = {0};
        for (int i = 0; i < 20; i++) {
            start("short", () -> {
                Burn.java(30);
                used[0] += Work.cpuNanos();
            }).join();
        }
        System.out.println("short=" + used[0]);
    }
}
