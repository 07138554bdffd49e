package harness;

import java.nio.file.Path;
import java.time.Instant;
import java.util.List;

/** The programs in workloads/ that have a thread named "work", and what is known of each. */
public enum Workload {
    SPLIT("Split", "large", "small", "inNative", "roundTrip"),
    KERNEL("Kernel", "compute", "call"),
    H2("H2"),
    SQLITE("SQLite"),
    STUBS("Stubs");

    /** The frame that every whole stack of that thread holds. */
    public static final String ROOT = "Work.root";
    public static final List<Workload> WITH_KNOWN_SHARES = List.of(SPLIT, KERNEL);
    public static final List<Workload> HARD_TO_WALK = List.of(H2, SQLITE, STUBS);

    /** A method's part of the thread's time, from 0 to 1: by the program's clock, and by the recording. */
    public record Share(String method, double measured, double recorded) {
        public double error() {
            return Math.abs(recorded - measured);
        }
    }

    private final String title;
    private final List<String> timedMethods;

    Workload(String title, String... timedMethods) {
        this.title = title;
        this.timedMethods = List.of(timedMethods);
    }

    /** Debian's JDBC drivers need Java 11. */
    public boolean runsOn(Jdk jdk) {
        return jdk.version() >= 11 || this != H2 && this != SQLITE;
    }

    /** A JVM that works for this much CPU time. */
    public Jvm on(Jdk jdk, double seconds) {
        Jvm jvm = switch (this) {
            case H2 -> new Jvm(jdk, "Sql", seconds, "jdbc:h2:mem:x").jar(Project.JARS.resolve("h2.jar"));
            case SQLITE -> new Jvm(jdk, "Sql", seconds, "jdbc:sqlite::memory:")
                    .jar(Project.JARS.resolve("sqlite-jdbc.jar")).libraries(debianJniFolder().toString());
            default -> new Jvm(jdk, title, seconds);
        };
        return jvm.onCpuClock();
    }

    public List<Share> shares(Run run) {
        Samples work = run.work();
        return timedMethods.stream().map(method -> new Share(title + "." + method,
                (double) run.number(method + "_ns") / run.number("cpu_ns"),
                work.share(sample -> sample.stack().holds(title + "." + method)))).toList();
    }

    /**
     * The samples that lack ROOT but have no marker frame. Leaves out the moments when the thread rightly runs outside
     * that method: while it starts, and in Thread.exit and the JVM's own thread exit.
     */
    public static Samples brokenWithoutMarker(Run run) {
        List<Instant> whole = run.work().holding(ROOT).list().stream().map(Sample::time).sorted().toList();
        return run.work().lacking(ROOT).where(sample -> !sample.stack().isMarked() && (whole.isEmpty()
                || sample.time().isAfter(whole.get(0)) && sample.time().isBefore(whole.get(whole.size() - 1))));
    }

    /** The folder of Debian's JNI libraries. Only Debian's own JDKs search it by default. */
    private static Path debianJniFolder() {
        String processor = Guest.isUsed() ? "aarch64" : System.getProperty("os.arch").replace("amd64", "x86_64");
        return Path.of("/usr/lib", processor + "-linux-gnu", "jni");
    }

    @Override
    public String toString() {
        return title;
    }
}
