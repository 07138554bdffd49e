import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;

/**
 * Loads args[0] classes of 20 methods. If args[1] is given, it then runs Lines, and then args[1] copies of
 * Guest0000000. Each copy runs on a thread named after its class, and is unloaded before the next is loaded.
 */
public final class ManyClasses {
    /** A template, which Loader copies with other digits in the name. Its constructor is the twentieth method. */
    public static final class Item0000000 {
        void method1() { }

        void method2() { }

        void method3() { }

        void method4() { }

        void method5() { }

        void method6() { }

        void method7() { }

        void method8() { }

        void method9() { }

        void method10() { }

        void method11() { }

        void method12() { }

        void method13() { }

        void method14() { }

        void method15() { }

        void method16() { }

        void method17() { }

        void method18() { }

        void method19() { }
    }

    public static final class Guest0000000 implements Runnable {
        static long sink;

        @Override
        public void run() {
            long end = Work.cpuNanos() + 20_000_000;
            for (long left = 20_000_000; left > 0; left = end - Work.cpuNanos()) {
                for (long stop = System.nanoTime() + left; System.nanoTime() < stop;) {
                    for (int i = 0; i < 50_000; i++) sink = sink * sink + 1;
                }
            }
        }
    }

    static final class Loader extends ClassLoader {
        private final String stem;
        private final String model;

        Loader(String stem) throws Exception {
            this.stem = stem;
            byte[] bytes = Files.readAllBytes(Paths.get(ManyClasses.class.getResource(stem + "0000000.class").toURI()));
            model = new String(bytes, StandardCharsets.ISO_8859_1);
        }

        Loader(Loader other) {
            stem = other.stem;
            model = other.model;
        }

        Class<?> copy(int number) throws ClassNotFoundException {
            String name = stem + String.valueOf(10_000_000 + number).substring(1);
            byte[] bytes = model.replace(stem + "0000000", name).getBytes(StandardCharsets.ISO_8859_1);
            return Class.forName(defineClass(name, bytes, 0, bytes.length).getName(), true, this);
        }
    }

    static void host(int number) throws Exception {
        Class<?> type = new Loader("ManyClasses$Guest").copy(number);
        Thread thread = new Thread((Runnable) type.getConstructor().newInstance(), type.getName());
        thread.start();
        thread.join();
    }

    /** Loads classes, each in its own loader, and has them unloaded. Returns the bytes in use from malloc. */
    static long throwAway(int count) throws Exception {
        Loader first = new Loader("ManyClasses$Item");
        for (int i = 1; i <= count; i++) {
            new Loader(first).copy(0);
            if (i % 5000 == 0) System.gc();
        }
        System.gc();
        return Hazards.mallocated();
    }

    public static void main(String[] args) throws Exception {
        if (Boolean.getBoolean("throwAway")) {
            long before = throwAway(70_000);
            System.out.println("growth=" + (throwAway(20_000) - before));
        }
        Loader loader = new Loader("ManyClasses$Item");
        long start = System.nanoTime();
        for (int i = 1; i <= Integer.parseInt(args[0]); i++) loader.copy(i);
        System.out.println("load_ns=" + (System.nanoTime() - start));
        if (args.length < 2) return;
        Lines.main(new String[] {"300"});
        for (int i = 1; i <= Integer.parseInt(args[1]); i++) {
            host(i);
            System.gc();
        }
        System.out.println("unloaded=" + ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount());
    }
}
