import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;

/**
 * In each of four rounds, generates 50,000 classes, waits for 500 more rotated files named N.jfr, and prints the
 * process's memory, mappings, timers and descriptors.
 */
public final class ClassChurn {
    private static int rotations() {
        return Arrays.stream(new File(".").list()).filter(name -> name.matches("\\d+\\.jfr"))
                .mapToInt(name -> Integer.parseInt(name.replace(".jfr", ""))).max().orElse(0);
    }

    private static long lines(String file) throws Exception {
        return Files.readAllLines(Paths.get(file)).size();
    }

    /** Includes the private descriptor table that some of the agent's threads share. */
    private static int descriptors() throws IOException {
        int count = new File("/proc/self/fd").list().length;
        for (File thread : new File("/proc/self/task").listFiles()) {
            if (new File(thread, "comm").exists()
                    && Files.readAllLines(thread.toPath().resolve("comm")).contains("sampler-private")) {
                count += new File(thread, "fd").list().length;
            }
        }
        return count;
    }

    public static void main(String[] args) throws Exception {
        for (int round = 0; round < 4; round++) {
            for (int i = 0; i < 500; i++) Hazards.loadGuests(100, 1);
            System.gc();
            while (rotations() < 500 * (round + 1)) Thread.sleep(100);
            System.out.println("malloc" + round + "=" + Hazards.mallocated());
            System.out.println("metaspace" + round + "=" + ManagementFactory.getMemoryPoolMXBeans().stream()
                    .filter(pool -> pool.getName().equals("Metaspace")).findAny().get().getUsage().getUsed());
            System.out.println("mappings" + round + "=" + lines("/proc/self/maps"));
            System.out.println("timers" + round + "=" + lines("/proc/self/timers") / 4);
            System.out.println("descriptors" + round + "=" + descriptors());
        }
    }
}
