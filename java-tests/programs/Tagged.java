import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import sampler.Tag;

/** Works under tags and spans. Each argument names a method, which runs on a thread of that name. */
@SuppressWarnings("try")
public final class Tagged {
    static final Tag ODD = Tag.of("odd");
    static final Tag EVEN = Tag.of("even \u00e9\ud83d\ude00");

    static long sink;

    static Tag.Scope span(long number) {
        return Tag.span(number, number, number);
    }

    static void inOdd() {
        sink += Split.mix(sink, 20);
    }

    static void inEven() {
        sink += Split.mix(sink, 20);
    }

    /** Spends most of its time changing scopes. The upper 32 bits of each span id are the thread's id. */
    public static void flip() {
        long[] number = {Thread.currentThread().getId() << 32};
        Burn.repeat(500, () -> {
            for (int i = 0; i < 10_000; i++) {
                try (Tag.Scope tag = ODD.enter(); Tag.Scope span = span(++number[0])) {
                    try (Tag.Scope inner = EVEN.enter(); Tag.Scope innerSpan = span(++number[0])) {
                        inEven();
                    }
                    inOdd();
                }
            }
        });
    }

    public static void flop() {
        flip();
    }

    /** Parks under two tags in turn, with the same stack under both. */
    public static void doze() {
        for (int i = 0; i < 16; i++) {
            try (Tag.Scope tag = (i % 2 == 0 ? EVEN : ODD).enter()) {
                LockSupport.parkNanos(i % 2 == 0 ? 150_000_000 : 50_000_000);
            }
        }
    }

    static void carried() {
        Burn.java(300);
    }

    static void bare() {
        Burn.java(300);
    }

    public static void carry() throws Exception {
        ExecutorService pool = Executors.newSingleThreadExecutor();
        Runnable task;
        try (Tag.Scope tag = ODD.enter(); Tag.Scope span = span(7)) {
            task = Tag.carry(Tagged::carried);
        }
        pool.submit(task).get();
        pool.submit(Tagged::bare).get();
        pool.shutdown();
    }

    public static void overflow() {
        for (int i = 0; i < 1100; i++) Tag.of("tag " + i);
        try (Tag.Scope tag = Tag.of("one too many").enter()) {
            Burn.java(300);
        }
    }

    public static void own() {
        try (Tag.Scope tag = Tag.of("own").enter()) {
            Burn.java(300);
        }
    }

    /**
     * Runs own() in a class loader that has its own copy of the API, and does not delegate to the application's loader.
     */
    public static void apart() throws Exception {
        URL[] path = {Tag.class.getProtectionDomain().getCodeSource().getLocation(),
            Tagged.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            loader.loadClass("Tagged").getMethod("own").invoke(null);
        }
    }

    static void inSlow() {
        Burn.java(300);
    }

    public static void spike() {
        for (int i = 0; i < 1000; i++) {
            try (Tag.Scope tag = EVEN.enter()) {
                inEven();
            }
        }
        bare();
        try (Tag.Scope span = span(9)) {
            inSlow();
        }
        System.gc();
    }

    /** Stays in one scope, from before an agent is attached until the standard input ends. */
    public static void stay() throws Exception {
        try (Tag.Scope tag = ODD.enter(); Tag.Scope span = span(5)) {
            System.out.println("ready");
            Thread main = Thread.currentThread();
            new Thread(() -> {
                Metrics.awaitEnd();
                main.interrupt();
            }).start();
            while (!Thread.interrupted()) Burn.java(10);
        }
    }

    public static void main(String[] args) throws Exception {
        List<Thread> threads = new ArrayList<>();
        for (String name : args) {
            threads.add(new Thread(() -> {
                try {
                    Tagged.class.getMethod(name).invoke(null);
                } catch (ReflectiveOperationException e) {
                    e.printStackTrace();
                    System.exit(1);
                }
            }, name));
        }
        threads.forEach(Thread::start);
        for (Thread thread : threads) thread.join();
    }
}
