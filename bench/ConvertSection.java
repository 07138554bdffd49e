package bench;

import static bench.Table.format;

import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Project;
import harness.Tool;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Time and memory to convert large recordings, and to open the page. */
final class ConvertSection implements Section {
    private static final int SAMPLES = 300_000;
    private static final int PAGE_SAMPLES = 1_000_000;

    private record Cost(double seconds, double megabytes) { }

    private record Input(Program program, Path file, long samples) { }

    @Override
    public String name() {
        return "convert";
    }

    @Override
    public String title() {
        return "Converting";
    }

    @Override
    public void run(RunLength length) throws Exception {
        List<Input> inputs = List.of(record(Program.JAVAC, length), record(Program.H2, length));
        try (Table table = new Table("The recordings: several runs at 100us, merged.", "program", "samples", "MB",
                "distinct stacks", "their mean depth")) {
            for (Input input : inputs) {
                Map<String, Long> stacks = Tool.collapse(input.file, "--unit", "ns");
                table.row(input.program, input.samples, Files.size(input.file) >> 20, stacks.size(), format("%.0f",
                        stacks.keySet().stream().mapToInt(stack -> stack.split(";").length).average().orElseThrow()));
            }
        }
        compare(inputs, length);
        scale(inputs, length);
        open(inputs, length);
    }

    private static void compare(List<Input> inputs, RunLength length) throws Exception {
        try (Table table = new Table("Beside async-profiler's jfrconv, file to file. Medians of the rounds,"
                + " with quartiles in brackets.", "program", "figure", "sampler", "jfrconv", "jfrconv / sampler",
                        "at least",
                        "target")) {
            for (Input input : inputs) {
                for (String ending : List.of("collapsed", "html")) {
                    Rounds<Cost> rounds = new Rounds<>(length.count(7), Profiler.availableOf(Profiler.SAMPLER,
                            Profiler.ASYNC_PROFILER), profiler -> convert(profiler, input.file, ending));
                    row(table, input, ending + ", s", rounds, Cost::seconds, ending.equals("html") ? 4 : 8);
                    if (ending.equals("collapsed")) row(table, input, "collapsed, MB", rounds, Cost::megabytes, 4);
                }
            }
        }
    }

    private static void row(Table table, Input input, String name, Rounds<Cost> rounds, ToDoubleFunction<Cost> figure,
            int least) {
        Rounds.Series ours = rounds.series(Profiler.SAMPLER, figure);
        if (!Profiler.ASYNC_PROFILER.isAvailable()) {
            table.row(input.program, name, format("%.2f", ours.median()), Table.NONE, Table.NONE, least, Table.NONE);
            return;
        }
        Rounds.Series peer = rounds.series(Profiler.ASYNC_PROFILER, figure);
        table.row(input.program, name, format("%.2f", ours.median()), format("%.2f", peer.median()),
                peer.over(ours).format("%.1f"), least, Table.verdict(peer.over(ours).median() >= least));
    }

    private static void scale(List<Input> inputs, RunLength length) throws Exception {
        try (Table table = new Table("Each recording ten times over in one file, against once. Target: at most ten"
                + " times the time, and the same memory to within a quarter.", "program", "format", "time", "memory",
                        "target")) {
            for (Input input : inputs) {
                Path tenfold = repeat(input.file, 10);
                for (String ending : List.of("collapsed", "html")) {
                    List<Double> times = new ArrayList<>();
                    double memory = 0;
                    for (int round = 0; round < length.count(3); round++) {
                        Cost once = convert(Profiler.SAMPLER, input.file, ending);
                        Cost more = convert(Profiler.SAMPLER, tenfold, ending);
                        times.add(more.seconds / once.seconds);
                        memory = Math.max(memory, more.megabytes / once.megabytes);
                    }
                    double time = new Rounds.Series(times).median();
                    table.row(input.program, ending, format("%.1f", time), format("%.2f", memory),
                            Table.verdict(time <= 10 && memory <= 1.25));
                }
                Files.delete(tenfold);
            }
        }
    }

    private static void open(List<Input> inputs, RunLength length) throws Exception {
        try (Table table = new Table("The page of a recording that is repeated to reach a million samples, in headless"
                + " Chromium without a GPU. Each time lasts until the next frame, and is a median. Target: open in"
                + " 2,000 ms, and zoom in 100.", "program", "samples", "MB", "open, ms", "zoom, ms",
                        "choose a range, ms",
                "reverse, ms", "target")) {
            for (Input input : inputs) {
                int times = (int) Math.ceil((double) length.count(PAGE_SAMPLES) / input.samples);
                Path page = Project.newFolder().resolve("page.html");
                Tool.run("convert", repeat(input.file, times), "-o", page).succeeded();
                Outcome seen = Child.run("node", Project.SOURCE.resolve("bench/page.js"), page, length.count(5))
                        .succeeded();
                table.row(input.program, times * input.samples, format("%.1f", Files.size(page) / 1048576.0),
                        seen.number("open"), seen.number("zoom"), seen.number("range"), seen.number("reverse"),
                        Table.verdict(seen.number("open") <= 2000 && seen.number("zoom") <= 100));
            }
        }
    }

    private static Input record(Program program, RunLength length) throws Exception {
        Callable<Path> run = () -> program.on(Jdk.usual(), length.seconds(6)).sampled("interval=100us,memory=512mb")
                .run().succeeded().folder().resolve(Jvm.FILE);
        List<Object> command = new ArrayList<>(List.of("convert"));
        Path file = Project.newFolder().resolve("merged.jfr");
        long samples = 0;
        while (samples < length.count(SAMPLES)) {
            TwoAtATime.run(Collections.nCopies(2, run), command::add);
            Tool.run(Stream.concat(command.stream(), Stream.of("-o", file)).toArray()).succeeded();
            samples = Long.parseLong(Tool.run("report", file).out().replaceAll("(?s).*? in ([\\d,]+) samples.*", "$1")
                    .replace(",", ""));
        }
        return new Input(program, file, samples);
    }

    private static Path repeat(Path file, int times) throws Exception {
        Path longer = Project.newFolder().resolve("repeated.jfr");
        try (OutputStream out = Files.newOutputStream(longer)) {
            for (int i = 0; i < times; i++) Files.copy(file, out);
        }
        return longer;
    }

    private static Cost convert(Profiler profiler, Path file, String ending) throws Exception {
        String output = "out." + ending;
        Stream<Object> command = profiler == Profiler.SAMPLER ? Stream.of(Project.TOOL, "convert", file, "-o", output)
                : Stream.of("env", "JAVA_HOME=" + Jdk.host().home(), Project.asyncProfiler().orElseThrow()
                        .resolve("bin/jfrconv"),
                        "--cpu", "-o", ending, file, output);
        Outcome outcome = Child.run(Stream.concat(Stream.of("/usr/bin/time", "--format=%M", "--output=peak"), command)
                .toArray())
                .succeeded();
        Files.delete(outcome.folder().resolve(output));
        return new Cost(outcome.nanos() / 1e9, Long.parseLong(Files.readString(outcome.folder().resolve("peak"))
                .trim()) / 1024.0);
    }
}
