import java.io.File;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Paths;

/** Keeps the class loader and the collector busy, then prints the CPU time of every thread as TID=ns. */
public final class Machinery {
    static Object[] kept;

    static final class Loader extends ClassLoader {
        void define(byte[] code) { defineClass(null, code, 0, code.length); }
    }

    static void loadClasses() throws Exception {
        byte[] code = Files.readAllBytes(Paths.get(Machinery.class.getResource("Stubs.class").toURI()));
        Burn.repeat(150, () -> new Loader().define(code));
    }

    static void collect() {
        for (int i = 0; i < 1_000_000; i++) kept = new Object[] {kept};
        for (long end = otherThreadsNanos() + 600_000_000; otherThreadsNanos() < end;) System.gc();
    }

    static long otherThreadsNanos() {
        return ((com.sun.management.OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
                .getProcessCpuTime() - Work.cpuNanos();
    }

    static String threadTimes() throws Exception {
        StringBuilder lines = new StringBuilder();
        for (File task : new File("/proc/self/task").listFiles()) {
            String times = new String(Files.readAllBytes(new File(task, "schedstat").toPath()), "US-ASCII");
            lines.append(task.getName()).append('=').append(times, 0, times.indexOf(' ')).append('\n');
        }
        return lines.toString();
    }

    public static void main(String[] args) throws Exception {
        // Gets the ending compiled now, so that the compiler adds little after its clock is read.
        System.out.print(threadTimes());
        loadClasses();
        collect();
        System.out.print(threadTimes());
        Runtime.getRuntime().halt(0);
    }
}
