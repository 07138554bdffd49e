import java.io.File;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.HashMap;
import java.util.Map;

/**
 * Keeps class loading and the garbage collector busy. Prints when that began and ended, and the CPU time that the
 * kernel counted for each thread meanwhile, as TID=ns.
 */
public final class BusyJvmThreads {
    static Object[] kept;

    static final class Loader extends ClassLoader {
        void define(byte[] code) { defineClass(null, code, 0, code.length); }
    }

    static void loadClasses() throws Exception {
        byte[] code = Files.readAllBytes(Paths.get(BusyJvmThreads.class.getResource("Stubs.class").toURI()));
        Burn.repeat(200, () -> new Loader().define(code));
    }

    static void collect() {
        for (int i = 0; i < 1_000_000; i++) kept = new Object[] {kept};
        for (long end = otherThreadsNanos() + 600_000_000; otherThreadsNanos() < end;) System.gc();
    }

    static long otherThreadsNanos() {
        return ((com.sun.management.OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
                .getProcessCpuTime() - Work.cpuNanos();
    }

    static Map<String, Long> threadTimes() throws Exception {
        Map<String, Long> nanos = new HashMap<>();
        for (File task : new File("/proc/self/task").listFiles()) {
            String times = new String(Files.readAllBytes(new File(task, "schedstat").toPath()), "US-ASCII");
            nanos.put(task.getName(), Long.parseLong(times.substring(0, times.indexOf(' '))));
        }
        return nanos;
    }

    public static void main(String[] args) throws Exception {
        // A warm-up: the first call makes the compiler run while the clocks are being read.
        threadTimes();
        long from = System.currentTimeMillis();
        Map<String, Long> before = threadTimes();
        loadClasses();
        collect();
        Map<String, Long> after = threadTimes();
        long to = System.currentTimeMillis();

        System.out.println("from_ms=" + from + "\nto_ms=" + to);
        for (String tid : after.keySet()) {
            System.out.println(tid + "=" + (after.get(tid) - before.getOrDefault(tid, 0L)));
        }
    }
}
