import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Virtual threads that sleep while they are pinned, in each way in turn, and others that are ready meanwhile. Prints
 * the nanoseconds of each. Run it with one carrier, and with -Djdk.reflect.useNativeAccessorOnly=true.
 */
public final class PinnedVirtualThreads {
    private static final Map<String, Long> NANOS = new ConcurrentHashMap<>();
    private static final Object MONITOR = new Object();
    private static volatile boolean isAsleep;

    private static final class Settings {
        static {
            sleep("initialiser");
        }

        static void load() { }
    }

    static void sleep(String name) {
        long start = System.nanoTime();
        isAsleep = true;
        try {
            Thread.sleep(800);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        NANOS.put(name, System.nanoTime() - start);
    }

    /** Its block has been left when it sleeps. */
    private static void afterBlock() {
        synchronized (MONITOR) {
            if (NANOS.size() > 100) return;
        }
        sleep("block");
    }

    private static void inBlock() {
        synchronized (MONITOR) {
            if (NANOS.size() > 100) return;
            afterBlock();
        }
    }

    private static synchronized void inMethod() {
        sleep("method");
    }

    private static void throughNative() {
        try {
            PinnedVirtualThreads.class.getDeclaredMethod("sleep", String.class).invoke(null, "native");
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void run(Runnable task) throws InterruptedException {
        isAsleep = false;
        Thread sleeper = Thread.startVirtualThread(task);
        while (!isAsleep) Thread.sleep(1);
        Thread[] others = new Thread[10];
        for (int i = 0; i < others.length; i++) {
            long start = System.nanoTime();
            others[i] = Thread.startVirtualThread(() -> NANOS.merge("ready", System.nanoTime() - start, Long::sum));
        }
        sleeper.join();
        for (Thread other : others) other.join();
    }

    public static void main(String[] args) throws Exception {
        run(() -> sleep("free"));
        run(PinnedVirtualThreads::inBlock);
        run(PinnedVirtualThreads::inMethod);
        run(PinnedVirtualThreads::throughNative);
        run(() -> Settings.load());
        NANOS.forEach((name, nanos) -> System.out.println(name + "=" + nanos));
    }
}
