import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/**
 * Calls that wait for monitors, in each tier of compilation if it runs with -Xbatch. For each method it prints how long
 * its calls are sure to have waited, and how long they took as their callers saw it. It begins at a line of input.
 */
public final class TimedMonitors {
    private static final Account ACCOUNT = new Account();
    private static final Object OTHER = new Object();
    private static final Map<String, Long> NANOS = new TreeMap<>();

    static class Account {
        static synchronized void timedStatic() { }

        synchronized void timedInstance() { }

        synchronized void timedThrowing() {
            throw new IllegalStateException();
        }

        /** The wait within must count once, and not again in the next call. */
        synchronized void timedWithBlock() {
            synchronized (OTHER) {
                Burn.sink++;
            }
        }

        /** Its callers have waited, and it has not. */
        synchronized void timedReentered() { }

        synchronized void untimed() {
            measure("timedReentered", this::timedReentered);
        }

        void block() {
            synchronized (this) {
                measure("timedReentered", this::timedReentered);
            }
        }

        synchronized void timedForever() { }
    }

    private static void measure(String method, Runnable call) {
        long start = System.nanoTime();
        try {
            call.run();
        } catch (IllegalStateException expected) {
            Burn.sink++;
        }
        NANOS.merge(method + "_outside", System.nanoTime() - start, Long::sum);
    }

    /** Returns once the new thread is blocked and asleep, since the JVM changes its state a little before the wait. */
    private static Thread startBlocked(Runnable task) throws Exception {
        CompletableFuture<Path> stat = new CompletableFuture<>();
        Runnable whole = () -> {
            try {
                stat.complete(Paths.get("/proc/thread-self/stat").toRealPath());
            } catch (IOException e) {
                stat.completeExceptionally(e);
            }
            task.run();
        };
        Thread thread;
        if (Boolean.getBoolean("virtual")) {
            thread = (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, whole);
        } else {
            thread = new Thread(whole);
            thread.setDaemon(true);
            thread.start();
        }
        for (int seen = 0; seen < 2; Thread.sleep(1)) {
            boolean isBlocked = thread.getState() == Thread.State.BLOCKED;
            seen = isBlocked && new String(Files.readAllBytes(stat.get()), "UTF-8").contains(") S ") ? seen + 1 : 0;
        }
        return thread;
    }

    private static void contend(String method, Object monitor, Runnable call) throws Exception {
        for (int warmUp : new int[] {1, 1000, 20_000}) {
            for (int i = 0; i < warmUp; i++) measure(method, call);
            Thread thread;
            synchronized (monitor) {
                thread = startBlocked(() -> {
                    measure(method, call);
                    measure(method, call);
                });
                NANOS.merge(method + "_waited", Timed.rest(60_000_000), Long::sum);
            }
            thread.join();
        }
    }

    public static void main(String[] args) throws Exception {
        System.out.println("ready");
        System.in.read();
        contend("timedStatic", Account.class, () -> Account.timedStatic());
        contend("timedInstance", ACCOUNT, () -> ACCOUNT.timedInstance());
        contend("timedThrowing", ACCOUNT, () -> ACCOUNT.timedThrowing());
        contend("timedWithBlock", OTHER, () -> ACCOUNT.timedWithBlock());
        contend("untimed", ACCOUNT, () -> ACCOUNT.untimed());
        contend("block", ACCOUNT, () -> ACCOUNT.block());
        synchronized (ACCOUNT) {
            startBlocked(ACCOUNT::timedForever);
            NANOS.forEach((key, nanos) -> System.out.println(key + "=" + nanos));
            System.exit(0);
        }
    }
}
