package bench;

import static bench.Table.format;

import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Run;
import harness.RunningJvm;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import jdk.jfr.consumer.RecordedEvent;

/** How well the waits of virtual threads without a carrier are measured, and what that costs. */
final class UnmountedSection implements Section {
    private static final String OPTIONS = "wait=50ms,lock=10ms";
    private static final List<String> SITES = List.of("sleep", "nap", "park", "read", "lock", "hold", "await", "enter");
    private static final int ACTIVE = 200;
    private static final double MOST_CPU = 0.05;

    @Override
    public String name() {
        return "unmounted";
    }

    @Override
    public String title() {
        return "Unmounted virtual threads";
    }

    @Override
    public void run(RunLength length) throws Exception {
        Jdk jdk = Jdk.all().stream().filter(each -> each.version() >= 21).findFirst().orElse(null);
        if (jdk == null) {
            System.out.println("Not measured: virtual threads need JDK 21 or later.\n");
            return;
        }
        try (Table table = new Table("200 virtual threads that wait at six or eight sites in turn, and 200 that answer "
                + "their sockets, recorded for 8 s after an attach with `" + OPTIONS + "` on " + jdk + ". Errors are "
                + "against the program's own clock. The CPU time is that of all the agent's threads, from the third "
                + "second on. Target: each site within 10%, or 20% beside 100,000; under 5% of a core with a million.",
                "idle threads", "active threads", "mean error", "largest error", "CPU", "kB a second", "target")) {
            accuracy(table, jdk, length, 0, "loops", "Loops");
            accuracy(table, jdk, length, 100_000, "oldest", "Loops, older than the idle ones");
            accuracy(table, jdk, length, 100_000, "requests", "One for each request");
            accuracy(table, jdk, length, length.count(1_000_000), "requests", "One for each request");
        }
        try (Table table = new Table("Nanoseconds for one yield, with the agent sampling only CPU time, and what `"
                + OPTIONS + "` adds. Medians of the rounds, with quartiles in brackets. Target: nothing that can be "
                + "measured.", "CPU time only", "added")) {
            Rounds<Outcome> rounds = new Rounds<>(length.count(7), List.of(Profiler.NONE, Profiler.SAMPLER), profiler ->
                    new Jvm(jdk, "Yields", 0.4).sampled(profiler == Profiler.NONE ? "wait=off" : OPTIONS).run()
                            .succeeded());
            table.row(rounds.series(Profiler.NONE, UnmountedSection::yieldNanos).format("%.0f"),
                    rounds.added(Profiler.SAMPLER, UnmountedSection::yieldNanos).format("%.0f"));
        }
    }

    private static double yieldNanos(Outcome outcome) {
        return outcome.number("yield_ps") / 1e3;
    }

    private static void accuracy(Table table, Jdk jdk, RunLength length, int idle, String kind, String title)
            throws Exception {
        Run run;
        try (RunningJvm jvm = new RunningJvm(new Jvm(jdk, "VirtualWaitSites", length.seconds(8), ACTIVE, idle, kind,
                "attach").flags("-Xmx3g"))) {
            jvm.tool("start", OPTIONS + ",recompile=off,file=" + jvm.file(Jvm.FILE));
            jvm.child().send("");
            run = jvm.finish();
        }
        List<Double> errors = new ArrayList<>();
        for (String site : SITES) {
            Long truth = run.outcome().numbers().get(site);
            if (truth == null) continue;
            errors.add(Math.abs((double) run.wall().holding("VirtualWaitSites." + site).nanos() / truth - 1));
        }
        double largest = errors.stream().mapToDouble(error -> error).max().orElseThrow();
        double cpu = agentShare(run.recording().events("sampler.Health"));
        table.row(format("%,d", idle), title,
                format("%.1f%%", 100 * errors.stream().mapToDouble(error -> error).average().orElseThrow()),
                format("%.1f%%", 100 * largest), format("%.1f%%", 100 * cpu),
                format("%.0f", run.file().toFile().length() * 1e6 / run.number("wall")),
                Table.verdict(idle > 100_000 ? cpu < MOST_CPU : largest <= (idle == 0 ? 0.1 : 0.2)));
    }

    /** The first flushes hold the cost of the attach. */
    private static double agentShare(List<RecordedEvent> health) {
        int first = Math.max(Math.min(1, health.size() - 2), 0);
        return health.stream().skip(first + 1L).mapToDouble(event -> event.getLong("agentTime")).sum()
                / Duration.between(health.get(first).getStartTime(), health.get(health.size() - 1).getStartTime())
                        .toNanos();
    }
}
