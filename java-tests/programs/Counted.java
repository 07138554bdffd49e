import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import sampler.Sampler;

/** Makes a known number of calls. The system property "scenario" says which. */
public final class Counted {
    static long sink;

    static int tiny(int x) {
        return x + 1;
    }

    static void spin(int passes) {
        int sum = 0;
        for (int i = 0; i < passes; i++) sum = tiny(sum);
        sink += sum;
    }

    static native void neverLinked();

    static void onThreads(int count, Runnable work) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) threads.add(new Thread(work, "caller"));
        threads.forEach(Thread::start);
        for (Thread thread : threads) thread.join();
    }

    /** A loader whose parent is the boot loader. With `isStrict` it also refuses the agent's counting class. */
    static final class IsolatedLoader extends URLClassLoader {
        private final boolean isStrict;

        IsolatedLoader(boolean isStrict) {
            super(new URL[] {Counted.class.getProtectionDomain().getCodeSource().getLocation()}, null);
            this.isStrict = isStrict;
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (isStrict && name.contains("Sampler")) throw new ClassNotFoundException(name);
            return super.loadClass(name, resolve);
        }
    }

    static WeakReference<Object> visit(boolean isStrict) throws Exception {
        try (IsolatedLoader loader = new IsolatedLoader(isStrict)) {
            ((Runnable) loader.loadClass("Unloading$Guest").getConstructor().newInstance()).run();
            return new WeakReference<>(loader);
        }
    }

    static void shapes() throws InterruptedException {
        for (String line : ControlFlow.EXPECTED) System.out.println("expected " + line);
        onThreads(4, () -> {
            for (int i = 0; i < 500; i++) ControlFlow.run();
        });
        System.out.println("checksum=" + ControlFlow.checksum);
        // Hundreds of threads start and end, and every tier of the compiler compiles spin().
        for (int i = 0; i < 20; i++) onThreads(10, () -> spin(500_000));
    }

    static void change() throws InterruptedException {
        Map<Integer, Integer> map = new HashMap<>();
        spin(1_000_000);
        Sampler.start("file=recording.jfr,calls=Counted.tiny+java.util.HashMap.computeIfPresent+java.lang.Math.max");
        spin(1000);
        for (int i = 0; i < 77; i++) map.computeIfPresent(i, Integer::sum);
        Sampler.set("calls=Counted.spin+Counted.tiny");
        spin(200);
        Sampler.set("calls=off");
        spin(30);
        System.out.println("line_off=" + Rewritten.line() + "\nbytes_off=" + Rewritten.size());
        Sampler.set("calls=Counted.tiny+Rewritten");
        spin(4);
        System.out.println("line_on=" + Rewritten.line() + "\nbytes_on=" + Rewritten.size());
        spin(1);
        System.out.println("step=" + tiny(0));
        Sampler.stop();
        System.out.println("bytes_stopped=" + Rewritten.size());
        Sampler.start("file=second.jfr,calls=Counted.tiny");
        spin(5);
    }

    static void unload() throws Exception {
        for (int i = 0; i < 6; i++) {
            for (WeakReference<Object> loader = visit(false); loader.get() != null;) System.gc();
        }
        System.out.println("unloaded=" + ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount() + "\nready");
        Metrics.awaitEnd();
        visit(false);
    }

    static void heat() throws InterruptedException {
        onThreads(3, () -> {
            for (int i = 0; i < 40; i++) spin(100);
        });
        Burn.java(300);
    }

    public static void main(String[] args) throws Exception {
        String scenario = System.getProperty("scenario");
        if (scenario.equals("strict")) visit(true);
        else Counted.class.getDeclaredMethod(scenario).invoke(null);
    }
}
