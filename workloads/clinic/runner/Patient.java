package clinic;

import harness.Cgroup;
import harness.Child;
import harness.Jdk;
import harness.Outcome;
import harness.Project;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A running program under its load: the ailing one of a case, or its healthy twin. */
final class Patient implements AutoCloseable {
    private static final Path CLASSES = Project.WORK.resolve("clinic");

    /** What `sampler record` gets to pick the JVM by. It is the name of the jar. */
    private final String name;
    private final String options;
    private final Path folder = Project.newFolder();
    private final Path cache = folder.resolve("cache");
    private final Child load;
    private final Child program;
    private final Optional<Double> quota;
    private Cgroup group;

    /** What a recording showed, and how the program fared meanwhile. p95 is null if no request was answered. */
    record Examination(Outcome record, double cores, Duration p95) { }

    Patient(Case subject, boolean twin, Jdk jdk) throws Exception {
        quota = subject.quota(twin);
        name = subject.program() + "-" + UUID.randomUUID().toString().substring(0, 8);
        options = subject.options();
        List<String> command = new ArrayList<>(List.of(Jdk.host().program("java").toString(), "-Xmx128m",
                "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData",
                "-cp", System.getProperty("java.class.path"), Load.class.getName()));
        command.addAll(subject.load());
        load = new Child(folder, Map.of(), command);

        command = new ArrayList<>(List.of(jdk.program("java").toString(), "-Djava.library.path=" + CLASSES));
        command.addAll(twin ? subject.twinFlags() : subject.flags());
        Path jar = pack(subject, twin);
        command.addAll(List.of("-Dbackend.port=" + await(load, "backend"), "-Ddatabase.port=" + await(load, "database"),
                "-jar", jar.toString()));
        program = new Child(folder, Map.of(), command);
    }

    void warmUp() throws Exception {
        load.send(String.valueOf(await(program, "port")));
        load.awaitOutput("warm");
        if (quota.isPresent()) {
            group = Cgroup.create();
            group.limit(quota.get()).add(program);
        }
    }

    Examination examine() throws Exception {
        load.send("begin");
        Duration cpu = cpuTime();
        Outcome record = run("sampler record " + name + " -d 10s " + options);
        double cores = (double) cpuTime().minus(cpu).toNanos() / record.nanos();
        load.send("end");
        if (await(load, "failures") > 0) throw new AssertionError("requests to " + name + " failed: " + load.errors());
        return new Examination(record, cores, await(load, "answers") > 0 ? Duration.ofNanos(await(load, "p95")) : null);
    }

    /** Runs a command line as a user's shell would. */
    Outcome run(String line) throws Exception {
        Map<String, String> environment = Map.of("XDG_CACHE_HOME", cache.toString(),
                "PATH", Project.TOOL.getParent() + ":" + System.getenv("PATH"));
        try (Child shell = new Child(folder, environment, List.of("sh", "-c", line))) {
            return shell.finish();
        }
    }

    /** Copies the recording that the last `sampler record` left in the cache folder, if there is one. */
    void keepRecording(Path target) throws IOException {
        Files.deleteIfExists(target);
        if (!Files.isDirectory(cache)) return;
        try (Stream<Path> files = Files.walk(cache)) {
            Optional<Path> latest = files.filter(file -> file.toString().endsWith(".jfr"))
                    .max(Comparator.comparingLong(file -> file.toFile().lastModified()));
            if (latest.isPresent()) Files.copy(latest.get(), target);
        }
    }

    /** The JVM gets SIGKILL, as its shutdown would wait for requests that hang, so its files are removed here. */
    @Override
    public void close() throws IOException {
        load.close();
        program.close();
        if (group != null) group.close();
        for (String prefix : List.of(".java_pid", ".sampler-")) new File("/tmp", prefix + program.pid()).delete();
    }

    private Duration cpuTime() throws Exception {
        Optional<Duration> time = ProcessHandle.of(program.pid()).flatMap(handle -> handle.info().totalCpuDuration());
        if (time.isEmpty()) throw new AssertionError(name + " has ended: " + program.kill());
        return time.get();
    }

    /** Makes an executable jar. In a twin's, the mended classes replace the ailing ones. */
    private Path pack(Case subject, boolean twin) throws IOException {
        Path jar = folder.resolve(name + ".jar");
        Path manifest = folder.resolve("manifest.txt");
        try (Stream<Path> libraries = Files.list(Main.JARS)) {
            Files.writeString(manifest, libraries.filter(file -> file.toString().endsWith(".jar")).sorted()
                    .map(file -> " " + file.toUri() + "\n").collect(Collectors.joining(" ", "Class-Path:", "")));
        }
        String own = "com/example/" + subject.program();
        String programs = CLASSES.resolve("programs").toString();
        jar("--create", "--file", jar.toString(), "--manifest", manifest.toString(), "--main-class",
                subject.mainClass(), "-C", programs, own, "-C", programs, "com/example/platform",
                "-C", programs, "logback.xml");
        Path mended = CLASSES.resolve("mended");
        if (twin && Files.isDirectory(mended.resolve(own))) {
            jar("--update", "--file", jar.toString(), "-C", mended.toString(), own);
        }
        return jar;
    }

    private static void jar(String... arguments) {
        if (ToolProvider.findFirst("jar").orElseThrow().run(System.err, System.err, arguments) != 0) {
            throw new AssertionError("failed: jar " + String.join(" ", arguments));
        }
    }

    /** Waits for a line name=number. */
    private static long await(Child child, String name) throws Exception {
        Pattern line = Pattern.compile("^" + name + "=(\\d+)\\n", Pattern.MULTILINE);
        child.await(name, () -> line.matcher(child.output()).find());
        return Long.parseLong(line.matcher(child.output()).results().findFirst().orElseThrow().group(1));
    }
}
