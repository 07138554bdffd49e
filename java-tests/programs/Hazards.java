import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntConsumer;

/** Things that applications do and that break profilers. Each is a short step, which throws if it notices harm. */
public final class Hazards {
    static final Map<String, Work.Step> ALL = new LinkedHashMap<>();

    private static final String GUEST = classFile("Hazards$Guest000000");
    private static final String CHANGING = classFile("Hazards$Changing");
    private static final Object MONITOR = new Object();
    private static final Lock LOCK = new ReentrantLock();
    private static final Object[] KEPT = new Object[4096];

    private static int guests;
    private static int versions;
    private static int trapSteps;
    private static int allocations;
    private static IntConsumer trap;

    static {
        System.loadLibrary("hazards");
        ALL.put("malloc", Hazards::malloc);
        ALL.put("dlopen", () -> {
            loadEven();
            loadOdd();
        });
        ALL.put("throw", Hazards::throwInCpp);
        ALL.put("state", Hazards::keepState);
        ALL.put("smallStack", Hazards::fillSmallStack);
        ALL.put("overflow", Hazards::overflow);
        ALL.put("systemCalls", Hazards::waitInSystemCalls);
        ALL.put("fork", Hazards::forkAndExec);
        ALL.put("attach", () -> whileAttached(() -> LockSupport.parkNanos(20_000_000)));
        ALL.put("spawn", Hazards::spawn);
        ALL.put("unload", () -> loadGuests(2, 20_000));
        ALL.put("redefine", () -> redefineChanging(50));
        ALL.put("redefined", () -> Burn.sink += Changing.spin());
        ALL.put("deoptimise", Hazards::deoptimise);
        ALL.put("churn", () -> churn(() -> Burn.sink += Changing.spin()));
        ALL.put("allocate", Hazards::allocate);
        ALL.put("contend", () -> churn(Hazards::contend));
        ALL.put("holdNewLocks", Hazards::holdNewLocks);
    }

    /** A template for throwaway classes. Loader defines copies of it with other digits in the name. */
    public static final class Guest000000 implements IntConsumer {
        static long sink;

        /** A negative number takes a branch that the compiler has never seen taken. */
        @Override
        public void accept(int rounds) {
            for (int i = 0; i < Math.abs(rounds); i++) sink = rounds < 0 && i > 100 ? sink / 3 : sink * sink + 1;
        }
    }

    static final class Changing {
        static String version() { return "version A"; }

        static long spin() {
            long sum = 0;
            for (int i = 0; i < 50_000; i++) sum = sum * 31 + "version A".charAt(8);
            return sum;
        }
    }

    private static final class Loader extends ClassLoader {
        IntConsumer guest(int number) throws ReflectiveOperationException {
            String digits = String.valueOf(1_000_000 + number % 1_000_000).substring(1);
            byte[] code = GUEST.replace("Guest000000", "Guest" + digits).getBytes(StandardCharsets.ISO_8859_1);
            return (IntConsumer) defineClass(null, code, 0, code.length).getConstructor().newInstance();
        }
    }

    static native void malloc();

    /** The bytes that the whole process has from malloc. */
    static native long mallocated();

    static native void loadEven();

    static native void loadOdd();

    static native void throwInCpp();

    static native void keepState();

    static native void fillSmallStack();

    static native void waitInSystemCalls();

    static native void forkAndExec();

    /** Runs the task while a thread that C code started is attached to the JVM. */
    static native void whileAttached(Runnable task);

    /** Returns false, and changes nothing, once the JVM has begun to exit. */
    static native boolean redefine(Class<?> type, byte[] code);

    private static String classFile(String name) {
        try {
            return new String(Files.readAllBytes(Paths.get(Hazards.class.getResource(name + ".class").toURI())),
                    StandardCharsets.ISO_8859_1);
        } catch (IOException | java.net.URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }

    /**
     * Loads and runs copies of Guest000000. Even numbers run under hostEven and odd ones under hostOdd, so a frame with
     * the wrong class name can be recognised in a stack.
     */
    static void loadGuests(int count, int rounds) throws ReflectiveOperationException {
        Loader loader = new Loader();
        for (int i = 0; i < count; i += 2) {
            hostEven(loader.guest(guests++), rounds);
            hostOdd(loader.guest(guests++), rounds);
        }
        if (guests % (100 * count) == 0) System.gc();
    }

    private static void hostEven(IntConsumer guest, int rounds) { guest.accept(rounds); }

    private static void hostOdd(IntConsumer guest, int rounds) { guest.accept(rounds); }

    static void redefineChanging(int millis) throws InterruptedException {
        String version = versions++ % 2 == 0 ? "version B" : "version A";
        byte[] code = CHANGING.replace("version A", version).getBytes(StandardCharsets.ISO_8859_1);
        boolean isRedefined = redefine(Changing.class, code);
        Thread.sleep(millis);
        if (isRedefined && !Changing.version().equals(version)) {
            throw new IllegalStateException("a redefinition was undone");
        }
    }

    private static void deoptimise() throws ReflectiveOperationException {
        if (trapSteps % 16 == 0) trap = new Loader().guest(0);
        trap.accept(++trapSteps % 16 == 0 ? -100_000 : 100_000);
    }

    private static int descend(int depth) { return descend(depth + 1) + 1; }

    private static void overflow() throws InterruptedException {
        Thread thread = new Thread(null, () -> {
            for (int i = 0; i < 20; i++) {
                try {
                    descend(0);
                } catch (StackOverflowError expected) {
                    Burn.sink++;
                }
            }
        }, "overflowing", 256 << 10);
        thread.start();
        thread.join();
    }

    /**
     * The child runs until we close its input. A child that ended while the JDK had signals blocked would itself cause
     * an EINTR.
     */
    private static void spawn() throws IOException, InterruptedException {
        Process child = new ProcessBuilder("cat").start();
        child.getOutputStream().close();
        if (child.waitFor() != 0) throw new IllegalStateException("a child ended with " + child.exitValue());
        child.destroy();
    }

    static void churn(Runnable task) throws InterruptedException {
        Thread[] threads = new Thread[4];
        for (int i = 0; i < threads.length; i++) {
            threads[i] = new Thread(() -> {
                task.run();
                Thread.currentThread().setName("task " + System.nanoTime());
                task.run();
            });
            threads[i].start();
        }
        for (Thread thread : threads) thread.join();
    }

    private static void allocate() {
        for (int i = 0; i < 2000; i++) KEPT[allocations++ & KEPT.length - 1] = new byte[i];
    }

    private static synchronized void holdOwnMonitor() {
        LockSupport.parkNanos(200_000);
    }

    static void contend() {
        holdOwnMonitor();
        synchronized (MONITOR) {
            LockSupport.parkNanos(1_000_000);
        }
        LOCK.lock();
        LockSupport.parkNanos(2_000_000);
        LOCK.unlock();
    }

    /** Each lock is new, and its owner runs and makes system calls while a thread waits. */
    static void holdNewLocks() throws InterruptedException {
        Object monitor = new Object();
        Lock lock = new ReentrantLock();
        Thread waiter = new Thread(() -> Holding.holding(lock, () -> {
            synchronized (monitor) {
                Burn.sink++;
            }
        }), "waiter");
        synchronized (monitor) {
            Holding.holding(lock, () -> {
                waiter.start();
                Burn.java(2);
            });
            Burn.java(2);
            waitInSystemCalls();
        }
        waiter.join();
    }

    static Thread start(String name, Work.Step body) {
        Thread thread = new Thread(() -> {
            try {
                body.run();
            } catch (Throwable fault) {
                fault.printStackTrace();
                Runtime.getRuntime().halt(3);
            }
        }, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    /** Each argument is NAME=STEPS, and runs that hazard so many times on a thread of that name. */
    public static void main(String[] args) throws InterruptedException {
        Thread[] threads = new Thread[args.length];
        for (int i = 0; i < args.length; i++) {
            String[] parts = args[i].split("=");
            threads[i] = start(parts[0], () -> {
                for (int left = Integer.parseInt(parts[1]); left > 0; left--) ALL.get(parts[0]).run();
            });
        }
        for (Thread thread : threads) thread.join();
    }
}
