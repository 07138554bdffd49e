package bench;

import harness.Jdk;
import harness.RunningJvm;
import harness.SafepointBlocker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** How soon the tool answers for a JVM that cannot reach a safepoint. */
final class StuckSection implements Section {
    private static final int MOST_MILLIS = 2000;

    @Override
    public String name() {
        return "stuck";
    }

    @Override
    public String title() {
        return "A stuck JVM";
    }

    @Override
    public void run(RunLength length) throws Exception {
        try (Table table = new Table("Milliseconds for each command in turn, in a JVM with `start=off` that a loop "
                + "keeps from a safepoint. The times of `record` and `top` include one second of "
                + "sampling. The last command runs after the socket has been removed."
                + " Target: " + MOST_MILLIS + " each.", "JDK", "record", "top", "start", "status",
                "dump", "stop", "status without a socket", "target")) {
            for (Jdk jdk : Jdk.all()) table.row(measure(jdk).toArray());
        }
    }

    private static List<Object> measure(Jdk jdk) throws Exception {
        try (RunningJvm jvm = SafepointBlocker.stuck(jdk, "start=off")) {
            List<Long> millis = new ArrayList<>();
            for (String command : List.of("record -d 1s", "top -d 1s", "start ring=on", "status", "dump", "stop")) {
                millis.add(time(jvm, command));
            }
            Files.delete(Path.of("/tmp/.sampler-" + jvm.child().pid()));
            millis.add(time(jvm, "status"));
            List<Object> row = new ArrayList<>(millis);
            row.add(0, jdk.version());
            row.add(Table.verdict(millis.stream().allMatch(each -> each <= MOST_MILLIS)));
            return row;
        }
    }

    private static long time(RunningJvm jvm, String command) throws Exception {
        List<String> words = List.of(command.split(" "));
        return jvm.tool(words.get(0), words.subList(1, words.size()).toArray()).nanos() / 1_000_000;
    }
}
