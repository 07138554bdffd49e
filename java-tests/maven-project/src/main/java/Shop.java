import java.lang.management.ManagementFactory;
import sampler.Sampler;

/** Records itself into the file args[0], with the agent that is in the jar. */
public final class Shop {
    static double total;

    static void checkOut() {
        for (int i = 0; i < 1_000_000; i++) {
            total += Math.sqrt(i);
        }
    }

    static long cpuNanos() {
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    }

    public static void main(String[] args) {
        cpuNanos();
        Sampler.start("interval=5ms,file=" + args[0]);
        for (long end = cpuNanos() + 300_000_000; cpuNanos() < end;) {
            checkOut();
        }
        Sampler.stop();
    }
}
