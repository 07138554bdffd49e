package bench;

import harness.Jdk;
import harness.Nobody;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Runs the sections named, or all, and prints their results as Markdown. */
public final class Main {
    private static final List<Section> SECTIONS = List.of(new SharesSection(), new OverloadSection(),
            new IntervalsSection(),
            new WholeSection(), new LifetimeSection(), new IdleSection(), new VirtualSection(),
            new UnmountedSection(), new PauseSection(),
            new StartupSection(), new AttachSection(), new StuckSection(), new KillSection(), new ConvertSection(),
            new DiffSection(), new ApiSection(), new CallsSection(), new ProbesSection(), new OverheadSection(),
            new DefaultsSection(), new BlameSection(), new LocksSection(), new SafepointsSection(),
            new FleetSection(), new LatencySection(), new SystemSection(), new OracleSection());

    private Main() { }

    public static void main(String[] arguments) throws Exception {
        List<Section> chosen = new ArrayList<>();
        RunLength length = RunLength.FULL;
        for (String argument : arguments) {
            Optional<Section> named = SECTIONS.stream().filter(section -> section.name().equals(argument)).findAny();
            if (named.isPresent()) {
                chosen.add(named.get());
            } else if (argument.equals("--quick")) {
                length = RunLength.QUICK;
            } else if (argument.equals("--list")) {
                SECTIONS.forEach(section -> System.out.printf("%-10s %s%n", section.name(), section.title()));
                return;
            } else {
                System.err.println("build.sh: " + argument + ": no such section; see ./build.sh bench --list");
                System.exit(2);
            }
        }

        describeSetting(length);
        for (Section section : chosen.isEmpty() ? SECTIONS : chosen) {
            long start = System.nanoTime();
            System.out.println("## " + section.title() + "\n");
            section.run(length);
            System.err.printf("== %s took %.0f s%n", section.name(), (System.nanoTime() - start) / 1e9);
        }
    }

    private static void describeSetting(RunLength length) throws Exception {
        String processor = Files.readAllLines(Path.of("/proc/cpuinfo")).stream()
                .filter(line -> line.startsWith("model name")).map(line -> line.split(": ", 2)[1])
                .findFirst().orElse(System.getProperty("os.arch"));
        System.out.printf("%s, %d cores, Linux %s, %s. JDKs: %s.%n", processor,
                Runtime.getRuntime().availableProcessors(), System.getProperty("os.version"),
                Nobody.weAreRoot() ? "as root" : "not as root", Jdk.all().stream().map(Jdk::version).toList());
        if (!Profiler.ASYNC_PROFILER.isAvailable()) {
            System.out.println("ASYNC_PROFILER is not set, so the targets that compare with it have no verdict.");
        }
        if (length == RunLength.QUICK) System.out.println("This is a quick run: its figures mean little.");
        System.out.println();
    }
}
