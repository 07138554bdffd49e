package harness;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** One way to run a generated program. */
public record OracleCase(int seed, Jdk jdk, Collector collector, Tier tier, boolean isAttached, Load load) {
    private static final int BUSY_LOOPS = 4;
    /** The CPU time that an attached profiler gets to settle in, before shares count. */
    private static final double SETTLE_SECONDS = 1.5;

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

    public enum Load { QUIET, OVERLOADED, OVERLOADED_WITHOUT_PERF }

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

    /**
     * Measures for this much CPU time. An overloaded JVM shares one CPU with four busy loops, but only once it is warm,
     * which would otherwise take five times as long.
     */
    public Outcome run(Loader loader, double seconds) throws Exception {
        GeneratedProgram program = program();
        Jvm jvm = collector.in(new Jvm(jdk, program.mainClass(), isAttached ? SETTLE_SECONDS : 0, seconds))
                .jar(program.folder()).flags(tier.flag);
        if (!isAttached) loader.atStart(jvm);
        if (load == Load.OVERLOADED_WITHOUT_PERF) jvm.withoutPerf();
        List<Child> loops = new ArrayList<>();
        try (Child child = jvm.start()) {
            child.awaitOutput("ready");
            if (load != Load.QUIET) {
                int cpu = Jvm.nextCpu();
                Child.run("taskset", "--all-tasks", "--cpu-list", "--pid", cpu, child.pid());
                while (loops.size() < BUSY_LOOPS) {
                    loops.add(new Child(Project.newFolder(), Map.of(), List.of("taskset", "--cpu-list", "" + cpu,
                            "sh", "-c", "while kill -0 " + child.pid() + "; do :; done")));
                }
            }
            if (isAttached) loader.attach(child.pid(), child.folder().resolve(Jvm.FILE));
            return child.finish().succeeded();
        } finally {
            loops.forEach(Child::close);
        }
    }

    @Override
    public String toString() {
        return "seed " + seed + ", " + jdk + ", " + collector + ", " + tier + (isAttached ? ", attached" : "")
                + ", " + load;
    }
}
