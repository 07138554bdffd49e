package harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Describes a JVM that runs one of the programs, and launches it. */
public final class Jvm {
    /** The recording's name, in the JVM's working folder. */
    public static final String FILE = "recording.jfr";

    private static final Map<List<?>, FutureTask<Run>> SHARED_RUNS = new ConcurrentHashMap<>();
    private static final AtomicInteger OVERLOADED = new AtomicInteger();

    private final Jdk jdk;
    private final List<String> program;
    private final List<String> agents = new ArrayList<>();
    private final List<String> flags = new ArrayList<>();
    private final List<String> wrapper = new ArrayList<>();
    private final Map<String, String> environment = new HashMap<>();
    private final List<String> classPath = new ArrayList<>(List.of(Project.PROGRAMS.toString()));
    private final List<String> libraryPath = new ArrayList<>(classPath);
    private boolean unprivileged;
    private boolean sharesCounters;
    private Path folder;

    /** The program is a main class and its arguments. */
    public Jvm(Jdk jdk, Object... program) {
        this.jdk = jdk;
        this.program = Child.words(program);
    }

    /** Loads the agent, recording to FILE. */
    public Jvm sampled(String options) {
        return agent("file=" + FILE + (options.isEmpty() ? "" : "," + options));
    }

    /** Loads the agent with exactly these options. Each call adds another -agentpath. */
    public Jvm agent(String options) {
        agents.add(options);
        return this;
    }

    public Jvm flags(String... more) {
        flags.addAll(List.of(more));
        return this;
    }

    /** Makes a workload's duration count CPU time, so that the machine's load costs no samples. */
    public Jvm onCpuClock() {
        return flags("-Dwork.cpu=true");
    }

    /** Gives the CPUs that this process may use, in turn. */
    public static int nextCpu() throws IOException {
        List<Integer> cpus = new ArrayList<>();
        String allowed = Files.readString(Path.of("/proc/self/status"))
                .replaceAll("(?s).*Cpus_allowed_list:\\s*(\\S+).*", "$1");
        for (String range : allowed.split(",")) {
            String[] ends = range.split("-");
            IntStream.rangeClosed(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]))
                    .forEach(cpus::add);
        }
        return cpus.get(OVERLOADED.getAndIncrement() % cpus.size());
    }

    /** Runs the JVM on one CPU, beside four busy loops that end when it does. */
    public Jvm overloaded() throws IOException {
        return through("taskset", "-c", nextCpu(), "sh", "-c",
                "for i in 1 2 3 4; do while kill -0 $$; do :; done 2>/dev/null & done; exec \"$@\"", "sh");
    }

    /** Has the kernel refuse perf_event_open, as most containers do. */
    public Jvm withoutPerf() {
        return environment("LD_PRELOAD", Project.PROGRAMS.resolve("libnoperf.so"));
    }

    /**
     * Adds -Xcheck:jni, without the JVM's notice about the agent's fault handler, which can land inside a line of
     * output.
     */
    public Jvm checkingJni() {
        return flags("-Xcheck:jni", "-XX:+AllowUserSignalHandlers");
    }

    public Jvm jar(Path jar) {
        classPath.add(jar.toString());
        return this;
    }

    public Jvm withApi() {
        return jar(Project.API);
    }

    /** Lets the JVM create its hsperfdata file. */
    public Jvm sharingCounters() {
        sharesCounters = true;
        return this;
    }

    public Jvm libraries(String folders) {
        libraryPath.add(folders);
        return this;
    }

    /** Like libraries(), but these take the place of the programs' own. */
    public Jvm librariesFirst(Path first) {
        libraryPath.add(0, first.toString());
        return this;
    }

    public Jvm environment(String name, Object value) {
        environment.put(name, value.toString());
        return this;
    }

    /**
     * Runs the JVM under a seccomp filter that kills it for any system call that is not listed in programs/allowlist.c.
     * That file describes the variants.
     */
    public Jvm filtered(String variant) {
        return environment("LD_PRELOAD", Project.PROGRAMS.resolve("liballowlist.so")).environment("ALLOWLIST", variant);
    }

    /** Runs java as the last argument of this command. */
    public Jvm through(Object... command) {
        wrapper.addAll(Child.words(command));
        return this;
    }

    /** Makes sure that the JVM does not run as root. */
    public Jvm unprivileged() {
        unprivileged = Nobody.weAreRoot();
        return this;
    }

    /** Sets the working folder, which is otherwise a new one. */
    public Jvm in(Path workingFolder) {
        folder = workingFolder;
        return this;
    }

    public Child start() throws Exception {
        Path workingFolder = folder != null ? folder : Project.newFolder();
        if (unprivileged) Nobody.giveFolder(workingFolder);
        return new Child(workingFolder, environment, command());
    }

    /** Runs to the end, whatever the status. */
    public Outcome run() throws Exception {
        try (Child child = start()) {
            return child.finish();
        }
    }

    /** Runs to a successful end, and reads FILE. */
    public Run record() throws Exception {
        return Run.of(run().succeeded());
    }

    /** Like record(), but all tests that describe the same JVM share one run. */
    public Run recordOnce() throws Exception {
        FutureTask<Run> task = SHARED_RUNS.computeIfAbsent(List.of(command(), environment),
                key -> new FutureTask<>(this::record));
        task.run();
        try {
            return task.get();
        } catch (ExecutionException e) {
            throw new AssertionError(e.getCause().getMessage(), e.getCause());
        }
    }

    private List<String> command() throws Exception {
        List<String> command = new ArrayList<>(wrapper);
        Jdk reachableJdk = jdk;
        Path agent = Project.AGENT;
        if (unprivileged) {
            command.addAll(Nobody.COMMAND);
            reachableJdk = Nobody.reachable(jdk);
            agent = Nobody.reachable(agent.getParent()).resolve(agent.getFileName());
        }
        command.add(reachableJdk.program("java").toString());
        for (String options : agents) {
            command.add("-agentpath:" + agent + (options.isEmpty() ? "" : "=" + options));
        }
        // Keeps a warning about JNI off the standard error.
        if (jdk.version() >= 24) command.add("--enable-native-access=ALL-UNNAMED");
        // A killed JVM would leave its hsperfdata file behind.
        if (!sharesCounters) command.add("-XX:+PerfDisableSharedMem");
        command.addAll(flags);
        command.add("-Djava.library.path=" + String.join(":", libraryPath));
        command.addAll(List.of("-cp", String.join(":", classPath)));
        command.addAll(program);
        return command;
    }
}
