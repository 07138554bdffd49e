package bench;

import static bench.Table.format;

import harness.Cgroup;
import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Run;
import harness.Tool;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** How exact the throttled time and each peer's time are, and what they cost. */
final class SystemSection implements Section {
    private static final String LOAD = "sampler.CpuLoad";

    @Override
    public String name() {
        return "system";
    }

    @Override
    public String title() {
        return "CPU quotas and system calls";
    }

    @Override
    public void run(RunLength length) throws Exception {
        try (Table table = new Table("On " + Jdk.usual() + " at `wait=10ms`. Target: within 5% of what the kernel or "
                + "the program measured.", "figure", "truth, s", "recorded, s", "error", "target")) {
            throttling(table, length);
            peers(table, length);
        }
        try (Table table = new Table("The CPU time of the agent's threads: medians of the rounds, with quartiles in "
                + "brackets.", "figure", "without", "with", "added")) {
            targets(table, length);
            readings(table, length);
        }
    }

    private static void compare(Table table, String name, long truth, long recorded) {
        double error = (double) recorded / truth - 1;
        table.row(name, format("%.2f", truth / 1e9), format("%.2f", recorded / 1e9), format("%+.1f%%", 100 * error),
                Table.verdict(Math.abs(error) <= 0.05));
    }

    private static void throttling(Table table, RunLength length) throws Exception {
        Cgroup made;
        try {
            made = Cgroup.create();
        } catch (IOException e) {
            table.row("throttled time", Table.NONE, Table.NONE, Table.NONE, "no control group: " + e.getMessage());
            return;
        }
        try (Cgroup group = made) {
            Run run = group.limit(0.5).holding(new Jvm(Jdk.usual(), "Throttled", group.statistics(),
                    length.count(10_000), "compute1", "compute2", "compute3")).sampled("wait=10ms").record();
            compare(table, "throttled time of three threads under a quota of 0.5 CPUs, against `cpu.stat`",
                    group.statistic("throttled_time"),
                    run.recording().events(LOAD).stream().mapToLong(event -> event.getLong("throttledTime")).sum());
            compare(table, "one such thread's time", run.number("compute1_ns"),
                    run.wall().onThread("compute1").nanos());
        }
    }

    private static void peers(Table table, RunLength length) throws Exception {
        Path folder = Child.run("mkfifo", "private; a \"b\"\n<i>.fifo", "private-unopened").succeeded().folder();
        Run run = new Jvm(Jdk.usual(), "IoWaits", length.count(40)).in(folder).sampled("wait=10ms,targets").record();
        for (String peer : List.of("slow", "quick")) {
            compare(table, "the " + peer + " one of two peers that one stack calls in turn", run.number(peer + "_ns"),
                    Tool.total(Tool.collapse(run.file(), "--view", "wall", "--unit", "ns", "--target",
                            "127.0.0.1:" + run.number(peer + "_port")), ""));
        }
    }

    private interface Cost {
        double of(boolean isOn) throws Exception;
    }

    private static void alternate(Table table, String name, int rounds, Cost cost) throws Exception {
        List<Double> without = new ArrayList<>();
        List<Double> with = new ArrayList<>();
        for (int i = 0; i < 2 * rounds; i++) {
            boolean isOn = (i + 1) % 4 < 2;
            (isOn ? with : without).add(cost.of(isOn));
        }
        Rounds.Series off = new Rounds.Series(without);
        Rounds.Series on = new Rounds.Series(with);
        table.row(name, off.format("%.1f"), on.format("%.1f"), on.minus(off).format("%.1f"));
    }

    private static void targets(Table table, RunLength length) throws Exception {
        alternate(table, "`targets`: µs for each wait of 200 threads that read a socket every 100 ms", length.count(4),
                isOn -> {
                    Run run = new Jvm(Jdk.usual(), "SocketWaits", length.seconds(3), 200, 100)
                            .sampled("targets=" + (isOn ? "on" : "off")).record();
                    return run.recording().health("agentTime") / 1e3 / run.number("waits");
                });
    }

    private static void readings(Table table, RunLength length) throws Exception {
        double seconds = length.seconds(3);
        alternate(table, "`cpu-load=100ms`: µs for each 100 ms of an idle JVM", length.count(4), isOn ->
                new Jvm(Jdk.usual(), "SocketWaits", seconds, 0, 100).sampled("cpu-load=" + (isOn ? "100ms" : "off"))
                        .record().recording().health("agentTime") / 1e3 / (10 * seconds));
    }
}
