package bench;

import harness.Jdk;
import harness.Jvm;
import harness.Tool;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Whether diff --fail-above is quiet between runs of the same code, and not after a regression. */
final class DiffSection implements Section {
    @Override
    public String name() {
        return "diff";
    }

    @Override
    public String title() {
        return "Failing a build on a diff";
    }

    @Override
    public void run(RunLength length) throws Exception {
        List<Path> same = new ArrayList<>();
        for (int i = 0; i < Math.max(2, length.count(10)); i++) same.add(record("0", length));
        List<Path> planted = List.of(record("0.5", length));
        try (Table table = new Table("Ten runs of javac at 10ms, each against every other and against one in which a"
                + " new method makes javac's thread half as slow again, with `--fail-above 5%`.", "threads",
                        "false alarms",
                "regression caught", "target")) {
            for (String threads : List.of("*", "work")) {
                long alarms = failures(same, same, threads);
                long caught = failures(same, planted, threads);
                table.row(threads.equals("*") ? "all" : "javac's", alarms + " of " + same.size() * (same.size() - 1),
                        caught + " of " + same.size(), Table.verdict(alarms == 0 && caught == same.size()));
            }
        }
    }

    private static Path record(String planted, RunLength length) throws Exception {
        return Program.JAVAC.on(Jdk.usual(), length.seconds(5)).flags("-Dplanted=" + planted).sampled("").run()
                .succeeded()
                .folder().resolve(Jvm.FILE);
    }

    private static long failures(List<Path> befores, List<Path> afters, String threads) throws Exception {
        long count = 0;
        for (Path before : befores) {
            for (Path after : afters) {
                if (Tool.run("diff", before, after, "--thread", threads, "--fail-above", "5%").status() != 0) count++;
            }
        }
        return count;
    }
}
