import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Scanner;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.ReentrantLock;
import sampler.Tag;

/**
 * A virtual thread that waits for ever in each kind of container, and as many as the argument says for a lock and,
 * from JDK 24 on, for a monitor. Prints "ready" once all wait. Each line of input has it collect an executor that
 * nothing refers to, with its thread, and print whether that worked. At the end it prints how long the threads have
 * waited for the monitor.
 */
@SuppressWarnings("try")
public final class WaitingVirtualThreads {
    private static final CountDownLatch NEVER = new CountDownLatch(1);
    private static final ReentrantLock LOCK = new ReentrantLock();
    private static final Ledger LEDGER = new Ledger();
    private static final List<Object> EXECUTORS = new ArrayList<>();
    private static final CountDownLatch STARTED = new CountDownLatch(8);
    private static final Queue<Long> ENTERED_AT = new ConcurrentLinkedQueue<>();
    private static volatile WeakReference<Thread> abandoned;
    private static Object abandonedExecutor;

    private static final class Ledger { }

    private static Object await(String name, CountDownLatch latch) {
        Thread.currentThread().setName(name);
        STARTED.countDown();
        try {
            latch.await();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        return null;
    }

    private static void inSpan() {
        try (Tag.Scope tag = Tagged.ODD.enter(); Tag.Scope span = Tagged.span(7)) {
            await("tagged-ü", NEVER);
        }
    }

    /** Structured concurrency is a preview, whose methods differ between JDKs. */
    private static void forkInScope(Callable<Object> task) throws Exception {
        Class<?> type = Class.forName("java.util.concurrent.StructuredTaskScope");
        Object scope = type.isInterface() ? type.getMethod("open").invoke(null) : type.getConstructor().newInstance();
        Method fork = type.getMethod("fork", Callable.class);
        fork.invoke(scope, task);
    }

    private static void acquire() {
        LOCK.lock();
    }

    private static void enter() {
        ENTERED_AT.add(System.nanoTime());
        synchronized (LEDGER) {
            EXECUTORS.clear();
        }
    }

    private static void startWaiters(int count, Runnable task) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) threads.add(Thread.startVirtualThread(task));
        for (Thread thread : threads) {
            while (thread.getState() == Thread.State.RUNNABLE) Thread.sleep(1);
        }
    }

    private static void startEachKind() throws Exception {
        Thread.startVirtualThread(() -> await("root", NEVER));
        Thread.startVirtualThread(WaitingVirtualThreads::inSpan);
        var perTask = Executors.newVirtualThreadPerTaskExecutor();
        perTask.execute(() -> await("per-task", NEVER));
        var pool = Executors.newFixedThreadPool(1, Thread.ofVirtual().factory());
        pool.execute(() -> await("pooled", NEVER));
        EXECUTORS.addAll(List.of(perTask, pool));
        forkInScope(() -> {
            forkInScope(() -> await("nested", NEVER));
            return await("scoped", NEVER);
        });
        forkInScope(() -> await("second-scope", NEVER));
        var other = Executors.newVirtualThreadPerTaskExecutor();
        abandonedExecutor = other;
        other.execute(() -> {
            abandoned = new WeakReference<>(Thread.currentThread());
            await("abandoned", new CountDownLatch(1));
        });
        STARTED.await();
    }

    public static void main(String[] args) throws Exception {
        int waiters = Integer.parseInt(args[0]);
        LOCK.lock();
        synchronized (LEDGER) {
            startEachKind();
            startWaiters(waiters, WaitingVirtualThreads::acquire);
            if (Runtime.version().feature() >= 24) startWaiters(waiters, WaitingVirtualThreads::enter);
            System.out.println("ready");
            for (Scanner input = new Scanner(System.in); input.hasNextLine(); input.nextLine()) {
                abandonedExecutor = null;
                System.gc();
                System.out.println("collected=" + (abandoned.get() == null ? 1 : 0));
            }
            long end = System.nanoTime();
            System.out.println("enter=" + ENTERED_AT.stream().mapToLong(start -> end - start).sum());
            System.exit(0);
        }
    }
}
