package harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedStackTrace;
import jdk.jfr.consumer.RecordingFile;

/**
 * Drives programs/Soak on one JDK. In each round, this class and the program both change and dump a long recording, and
 * then both stop and start recordings at once. After each round the files are checked. The process's resources are
 * measured throughout.
 */
public final class Soak {
    private static final int ROUNDS = 12;
    /** Extra rounds that may be needed for a rare event to turn up in one of the files that are read. */
    private static final int EXTRA_ROUNDS = 20;
    private static final int SHORTEST_ROUND_SECONDS = 25;
    /** In a shorter run the JVM is still warming up, so growth of its resources means nothing. */
    private static final int SECONDS_TO_LEVEL = 300;
    private static final int LONGEST_PAUSE_MILLIS = 3000;
    private static final long MEGABYTE = 1 << 20;
    private static final long MEMORY = 32 * MEGABYTE;
    private static final String CALLS =
            "calls=Hazards*+Soak*+java.util.concurrent.locks.*,latency=Hazards*+java.util.concurrent.locks.*";
    private static final List<String> CHANGES = List.of("java=200us,native=1ms,hot-check=sync",
            "interval=100us,wait=100us,thread=*,hot-check=async",
            "thread=*a*+*e*+*o*,lock=off,targets=off,cpu-load=off",
            "thread=*,lock=100us,slow=20ms,targets,cpu-load=100ms,pauses", "pauses=off",
            "calls=Hazards*,latency=Soak*,counters=50ms", CALLS + ",interval=100us,counters=200ms");
    private static final Pattern COUNT = Pattern.compile("(\\w+)=(\\d+)");

    private final Jdk jdk;
    private final Collector collector;
    private final Path folder = Project.newFolder();
    private final Random random = new Random();
    /** Go takes SIGURG, so not every run has it. */
    private final boolean hasGo = random.nextBoolean();
    private final String filter = random.nextBoolean() ? null : random.nextBoolean() ? "perf" : "old";
    private final Map<String, Long> events = new TreeMap<>();
    /** For each measure, its least value in each third of the run. */
    private final Map<Measure, Map<Long, Long>> minima = new TreeMap<>();
    private long start;
    private long duration;
    private Child jvm;

    /**
     * The resources that must level off, each with the growth that is allowed: the JVM keeps method ids and old
     * versions of classes.
     */
    private enum Measure {
        MALLOCATED(8 * MEGABYTE), RESIDENT(32 * MEGABYTE), MAPPINGS(60), DESCRIPTORS(4), TIMERS(16);

        final long slack;

        Measure(long slack) {
            this.slack = slack;
        }
    }

    private Soak(Jdk jdk, Collector collector) throws Exception {
        this.jdk = jdk;
        this.collector = collector;
    }

    /** args[0] is the duration in seconds. */
    public static void main(String[] args) {
        try {
            runAll(Integer.parseInt(args[0])).forEach(System.out::println);
        } catch (Exception | AssertionError failure) {
            failure.printStackTrace();
            System.exit(1);
        }
    }

    /** Soaks all JDKs at once, and returns a summary of each. */
    public static List<String> runAll(int seconds) throws Exception {
        List<FutureTask<String>> soaks = new ArrayList<>();
        List<Collector> used = new ArrayList<>();
        for (Jdk jdk : Jdk.all()) {
            // Each JDK gets a random collector, if possible one that no other JDK has.
            List<Collector> choice = new ArrayList<>(Collector.of(jdk));
            Collections.shuffle(choice);
            Collector collector = choice.stream().filter(each -> !used.contains(each)).findFirst()
                    .orElse(choice.get(0));
            used.add(collector);
            soaks.add(new FutureTask<>(() -> new Soak(jdk, collector).run(seconds)));
        }
        soaks.forEach(soak -> new Thread(soak).start());
        List<String> summaries = new ArrayList<>();
        List<Throwable> failures = new ArrayList<>();
        for (FutureTask<String> soak : soaks) {
            try {
                summaries.add(soak.get());
            } catch (ExecutionException e) {
                failures.add(e.getCause());
            }
        }
        if (!failures.isEmpty()) throw new AssertionError(String.join("\n", summaries) + "\n" + failures);
        return summaries;
    }

    private String options(String side) {
        return "interval=100us,wait=100us,ring=4s,flush=500ms,rotate=4s,keep=3,slow=20ms,counters=200ms,lock=100us,"
                + "pauses,targets,cpu-load=100ms,"
                + "hot-entries=50,hot-loops=5000,quiet,memory=" + MEMORY / MEGABYTE + "mb," + CALLS
                + (jdk.version() >= 11 ? ",alloc=64kb,live" : "") + ",stream=" + folder.resolve("stream")
                + ",file=" + folder.resolve(side + "-%n.jfr") + ",slow-file=" + folder.resolve("slow-%t.jfr");
    }

    private String run(int seconds) throws Exception {
        List<String> changes = new ArrayList<>(CHANGES);
        if (jdk.version() >= 11) changes.addAll(List.of("alloc=off,live=off", "alloc=16kb,live", "alloc=64kb,live"));
        Object[] program = Stream.concat(Stream.of("Soak", options("inside")), changes.stream()).toArray();
        // Touching the whole heap at once keeps it out of the growth of resident memory. Each of malloc's
        // arenas keeps what it has held at most, and with many that takes far longer than this to level off.
        Jvm launch = collector.in(new Jvm(jdk, program)).withApi().in(folder).agent(options("outside"))
                .environment("MALLOC_ARENA_MAX", 2)
                .flags("-Xms96m", "-Xmx96m", "-XX:+AlwaysPreTouch", "-XX:ReservedCodeCacheSize=8m",
                        "-Dsoak.rest=" + 10 * Jdk.all().size() / Runtime.getRuntime().availableProcessors());
        if (jdk.version() > 8) launch.flags("--add-exports=java.base/jdk.internal.perf=ALL-UNNAMED");
        if (random.nextBoolean()) launch.flags("-XX:MaxMetaspaceSize=256m", "-XX:+ExitOnOutOfMemoryError");
        if (hasGo) GoLibrary.addTo(launch).flags("-Dsoak.go=true");
        if (filter != null) launch.filtered(filter);
        duration = seconds * 1_000_000_000L;
        long roundNanos = duration / Math.max(1, Math.min(ROUNDS, seconds / SHORTEST_ROUND_SECONDS));
        try (Child child = launch.start()) {
            jvm = child;
            jvm.awaitOutput("}\n");
            start = System.nanoTime();
            for (int spare = EXTRA_ROUNDS; elapsed() < duration || !missingEvents().isEmpty();) {
                require(elapsed() < duration || spare-- > 0, "no file has " + missingEvents());
                record(Math.min(elapsed() + roundNanos, duration), changes);
                restart();
            }
            Map<String, Long> steps = steps();
            jvm.finish().succeeded();
            readAll(takeFiles());
            // JDK 11's ZGC unloads no classes, so each change of `calls` leaves old versions of classes in the
            // metaspace.
            if (jdk.version() == 11 && collector == Collector.Z) minima.remove(Measure.RESIDENT);
            if (seconds >= SECONDS_TO_LEVEL) minima.forEach(Soak::checkLevel);
            return this + ": passed\n  steps " + steps + "\n  events " + events + "\n  minima " + minima;
        } catch (Exception | AssertionError failure) {
            String errors = jvm == null ? ""
                    : "The JVM ended with status " + jvm.kill().status() + "\n" + jvm.errors();
            // Says so at once, since the other JDKs may run for minutes more.
            System.err.println(this + " failed in " + folder + ": " + failure.toString().lines().findFirst().get());
            throw new AssertionError(this + " in " + folder + ": " + failure + "\n" + errors, failure);
        }
    }

    /** Changes and dumps the recording until `end`, and then waits until every hazard has advanced. */
    private void record(long end, List<String> changes) throws Exception {
        Map<String, Long> before = steps();
        do {
            tool("set", changes.get(random.nextInt(changes.size())));
            if (random.nextInt(4) == 0) Guest.shell("rm -f /tmp/.sampler-" + jvm.pid());
            tool("dump", "-o", folder.resolve("outside-dump.jfr"));
            Matcher memory = Pattern.compile("\"memory\": (\\d+)").matcher(tool("status", "--json").out());
            require(memory.find(), "the status has no memory");
            checkMemory(Long.parseLong(memory.group(1)));
            Thread.sleep(random.nextInt(LONGEST_PAUSE_MILLIS));
            measure();
        } while (elapsed() < end);
        for (String name : before.keySet()) {
            jvm.await(name + " to advance", () -> steps().get(name) > before.get(name));
        }
    }

    private void measure() throws Exception {
        ResourceUsage held = ResourceUsage.of(jvm.pid());
        long third = Math.min(2, 3 * elapsed() / duration);
        Map<Measure, Long> values = Map.of(Measure.MALLOCATED, Long.parseLong(progress().split(" ")[0]),
                Measure.RESIDENT, held.residentBytes(), Measure.MAPPINGS, held.mappings(),
                Measure.DESCRIPTORS, held.descriptors(), Measure.TIMERS, held.timers());
        values.forEach((measure, value) ->
                minima.computeIfAbsent(measure, key -> new TreeMap<>()).merge(third, value, Math::min));
    }

    private void restart() throws Exception {
        attempt("stop");
        ResourceUsage held = ResourceUsage.of(jvm.pid());
        require(held.timers() == 0 && held.perfEvents() == 0, "after stop it has " + held);
        Path files = takeFiles();
        Path restart = Files.createFile(folder.resolve("restart"));
        jvm.await("the program to stop and start", () -> {
            attempt("start", options("outside") + ",hot-check=sync");
            attempt("stop");
            return !Files.exists(restart);
        });
        attempt("start", options("outside"));
        readAll(files);
    }

    /**
     * Repeats the command while the agent says to try again, as it does when it gets too little CPU. If the agent
     * hangs, the timeout ends this.
     */
    private Outcome command(String name, Object... more) throws Exception {
        Object[] words = Stream.concat(Stream.of(Project.TOOL, name, jvm.pid()), Stream.of(more)).toArray();
        Path place = Files.createDirectories(folder.resolve("tool"));
        Outcome[] outcome = {null};
        jvm.await("an answer to " + name, () -> {
            events.merge(outcome[0] == null ? "commands" : "retries", 1L, Long::sum);
            try (Child tool = new Child(place, Map.of(), Child.words(words))) {
                outcome[0] = tool.finish();
            }
            return !outcome[0].err().contains("try again");
        });
        return outcome[0];
    }

    private Outcome tool(String name, Object... more) throws Exception {
        return command(name, more).succeeded();
    }

    /** Ignores the refusal that comes if the program has started or stopped first. */
    private void attempt(String name, Object... more) throws Exception {
        Outcome outcome = command(name, more);
        if (!outcome.err().contains("under way")) outcome.succeeded();
    }

    private String progress() throws Exception {
        String output = jvm.output();
        int end = output.lastIndexOf("}\n");
        return output.substring(output.lastIndexOf('\n', end) + 1, end);
    }

    private Map<String, Long> steps() throws Exception {
        Map<String, Long> steps = new LinkedHashMap<>();
        COUNT.matcher(progress()).results().forEach(count -> steps.put(count.group(1), Long.valueOf(count.group(2))));
        return steps;
    }

    /**
     * Moves the finished recordings to a new folder, so that they can be read while the next recording runs. Reading
     * them all would take longer than making them, so only one of each kind is kept.
     */
    private Path takeFiles() throws Exception {
        Path taken = Files.createTempDirectory(folder, "round-");
        List<Path> files = new ArrayList<>(recordingsIn(folder));
        files.addAll(recordingsIn(folder.resolve("stream")));
        Collections.shuffle(files, random);
        for (Path file : files) {
            String kind = file.getFileName().toString().replaceAll("[-_\\d]", "");
            Files.move(file, taken.resolve("a-" + kind), StandardCopyOption.REPLACE_EXISTING);
        }
        return taken;
    }

    private static List<Path> recordingsIn(Path place) throws Exception {
        try (Stream<Path> files = Files.list(place)) {
            return files.filter(file -> file.toString().endsWith(".jfr")).toList();
        }
    }

    private void readAll(Path place) throws Exception {
        for (Path file : recordingsIn(place)) {
            try (RecordingFile reader = new RecordingFile(file)) {
                Set<RecordedStackTrace> seen = Collections.newSetFromMap(new IdentityHashMap<>());
                while (reader.hasMoreEvents()) check(reader.readEvent(), seen);
            } catch (Exception | AssertionError | InternalError failure) {
                throw new AssertionError(file + ": " + failure, failure);
            }
            Files.delete(file);
        }
    }

    private void check(RecordedEvent event, Set<RecordedStackTrace> seen) {
        String type = event.getEventType().getName();
        events.merge(type, 1L, Long::sum);
        if (type.equals("sampler.Health")) checkMemory(event.getLong("memory"));
        if (event.getStackTrace() != null && seen.add(event.getStackTrace())) {
            Stack stack = Stack.of(event.getStackTrace());
            if (WrongFrames.areIn(stack)) throw new AssertionError("a wrong name in " + stack);
        }
    }

    private static void checkMemory(long bytes) {
        require(bytes <= MEMORY, "the agent holds " + bytes + " bytes, and may hold " + MEMORY);
    }

    private Set<String> missingEvents() {
        Set<String> missing = new TreeSet<>(List.of(Sample.RUNNING, Sample.IN_NATIVE, Sample.WAITING, "sampler.Health",
                "sampler.Span", "sampler.Counter", "sampler.MethodCount", "sampler.HotMethod", "jdk.ThreadPark",
                "jdk.JavaMonitorEnter"));
        if (jdk.version() >= 11) missing.addAll(List.of("jdk.ObjectAllocationSample", "sampler.LiveObject"));
        missing.removeAll(events.keySet());
        return missing;
    }

    /**
     * The first third of the run is for warming up. A leak lifts the minimum of the last third above that of the
     * second.
     */
    private static void checkLevel(Measure measure, Map<Long, Long> thirds) {
        require(thirds.containsKey(1L) && thirds.containsKey(2L), "the machine was too busy to measure " + measure);
        require(thirds.get(2L) <= thirds.get(1L) + measure.slack, measure + " does not level off: " + thirds);
    }

    private long elapsed() {
        return System.nanoTime() - start;
    }

    private static void require(boolean holds, String fault) {
        if (!holds) throw new AssertionError(fault);
    }

    @Override
    public String toString() {
        return jdk + " with " + collector + (hasGo ? ", Go" : "") + (filter == null ? "" : ", filter " + filter);
    }
}
