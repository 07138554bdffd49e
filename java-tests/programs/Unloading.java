import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;

/** Runs a class in a loader of its own and has it unloaded at once, several times over. */
public final class Unloading {
    /** Needs nothing from the class path, which its loader cannot see. */
    public static final class Guest implements Runnable {
        static long sink;

        @Override
        public void run() {
            for (int i = 0; i < 500_000; i++) sink = sink * sink + 1;
        }
    }

    static WeakReference<Object> host() throws Exception {
        URL[] folder = {Unloading.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(folder, null)) {
            Burn.repeat(200, (Runnable) loader.loadClass("Unloading$Guest").getConstructor().newInstance());
            return new WeakReference<>(loader);
        }
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 4; i++) {
            for (WeakReference<Object> loader = host(); loader.get() != null;) System.gc();
        }
        System.out.println("unloaded="
                + java.lang.management.ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount());
    }
}
