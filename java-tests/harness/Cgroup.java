package harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;

/** A new control group of version 1's cpu controller, beneath the one that this process is in. */
public record Cgroup(Path folder) implements AutoCloseable {
    public static final long PERIOD_NANOS = 100_000_000;
    private static final int MOST_SHARES = 262_144;

    /** Fails with the reason where that is not possible. */
    public static Cgroup create() throws IOException {
        for (String line : Files.readAllLines(Path.of("/proc/self/cgroup"))) {
            String[] fields = line.split(":", 3);
            if (List.of(fields[1].split(",")).contains("cpu")) {
                return new Cgroup(Path.of("/sys/fs/cgroup", fields[1], fields[2])).child();
            }
        }
        throw new IOException("the cpu controller is not that of cgroup v1");
    }

    /** Its weight is so high that it reaches its quota on a busy machine too. */
    public Cgroup child() throws IOException {
        Cgroup child = new Cgroup(Files.createDirectory(folder.resolve("sampler-test-" + UUID.randomUUID())));
        child.write("cpu.shares", MOST_SHARES);
        return child;
    }

    private void write(String file, long number) throws IOException {
        Files.writeString(folder.resolve(file), number + "\n");
    }

    public Cgroup limit(double cpus) throws IOException {
        write("cpu.cfs_period_us", PERIOD_NANOS / 1000);
        write("cpu.cfs_quota_us", Math.round(cpus * PERIOD_NANOS / 1000));
        return this;
    }

    public void add(Child process) throws IOException {
        write("cgroup.procs", process.pid());
    }

    /** Has the JVM start in this group. */
    public Jvm holding(Jvm jvm) {
        return jvm.through("sh", "-c", "echo $$ >\"$0\" && exec \"$@\"", folder.resolve("cgroup.procs"));
    }

    public Path statistics() {
        return folder.resolve("cpu.stat");
    }

    public long statistic(String name) throws IOException {
        return Files.readAllLines(statistics()).stream().filter(line -> line.startsWith(name + " "))
                .mapToLong(line -> Long.parseLong(line.split(" ")[1])).findFirst().orElseThrow();
    }

    /** The threads of a process that was killed take a moment to leave. */
    @Override
    public void close() throws IOException {
        for (int attempt = 0; attempt < 600 && !Files.readString(folder.resolve("tasks")).isEmpty(); attempt++) {
            LockSupport.parkNanos(PERIOD_NANOS);
        }
        Files.delete(folder);
    }
}
