package harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** One way to run a generated program. */
public record OracleCase(int seed, Jdk jdk, Collector collector, Tier tier, boolean isAttached, boolean isOverloaded) {
    private static final int BUSY_LOOPS = 4;
    /** The CPU time that an attached profiler gets to settle in, before shares count. */
    private static final double SETTLE_SECONDS = 1.5;
    private static final AtomicInteger NEXT_CPU = new AtomicInteger();

    public enum Tier {
        TIERED("-XX:+TieredCompilation"),
        C2("-XX:-TieredCompilation"),
        C1("-XX:TieredStopAtLevel=1"),
        INTERPRETER("-Xint");

        private final String flag;

        Tier(String flag) {
            this.flag = flag;
        }
    }

    /** How a profiler gets into the JVM. It must have written Jvm.FILE when the JVM has ended. */
    public interface Loader {
        void atStart(Jvm jvm) throws Exception;

        void attach(long pid, Path file) throws Exception;
    }

    public GeneratedProgram program() {
        return ProgramGenerator.generate(seed);
    }

    public static Loader sampler(String options) {
        return new Loader() {
            @Override
            public void atStart(Jvm jvm) {
                jvm.sampled(options);
            }

            @Override
            public void attach(long pid, Path file) throws Exception {
                Tool.run("start", pid, "file=" + file + (options.isEmpty() ? "" : "," + options)).succeeded();
            }
        };
    }

    /** Measures for this much CPU time. An overloaded JVM shares one CPU with four busy loops, once it is warm. */
    public Outcome run(Loader loader, double seconds) throws Exception {
        GeneratedProgram program = program();
        Jvm jvm = collector.in(new Jvm(jdk, program.mainClass(), isAttached ? SETTLE_SECONDS : 0, seconds))
                .jar(program.folder()).flags(tier.flag);
        if (!isAttached) loader.atStart(jvm);
        List<Child> load = new ArrayList<>();
        try (Child child = jvm.start()) {
            child.awaitOutput("ready");
            if (isOverloaded) {
                String cpu = nextCpu();
                Child.run("taskset", "--all-tasks", "--cpu-list", "--pid", cpu, child.pid());
                while (load.size() < BUSY_LOOPS) {
                    load.add(new Child(Project.newFolder(), Map.of(),
                            List.of("taskset", "--cpu-list", cpu, "sh", "-c", "while :; do :; done")));
                }
            }
            if (isAttached) loader.attach(child.pid(), child.folder().resolve(Jvm.FILE));
            return child.finish().succeeded();
        } finally {
            load.forEach(Child::close);
        }
    }

    /** Takes turns among the ends of the ranges of CPUs that this process may use. */
    private static String nextCpu() throws Exception {
        String[] cpus = Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith("Cpus_allowed_list:")).findAny().orElseThrow()
                .split("\\s+")[1].split("[,-]");
        return cpus[NEXT_CPU.getAndIncrement() % cpus.length];
    }

    @Override
    public String toString() {
        return "seed " + seed + ", " + jdk + ", " + collector + ", " + tier + (isAttached ? ", attached" : "")
                + (isOverloaded ? ", overloaded" : "");
    }
}
