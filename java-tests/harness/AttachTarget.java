package harness;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A JVM that runs the program AttachTarget, for the tool to attach to. */
public final class AttachTarget implements AutoCloseable {
    /** The CPU time of one call of work(). */
    public static final long WORK_NANOS = 300_000_000;
    /** Options that give enough samples from one call of work(), and flush them soon. */
    public static final String OPTIONS = "interval=4ms,flush=100ms";

    private final Child child;
    private final long pid;

    public AttachTarget(Jvm jvm) throws Exception {
        child = jvm.start();
        child.awaitOutput("ready");
        // unshare forks the JVM.
        pid = ProcessHandle.of(child.pid()).orElseThrow().children().mapToLong(ProcessHandle::pid).findAny()
                .orElse(child.pid());
    }

    public static Jvm on(Jdk jdk, String... flags) {
        return new Jvm(jdk, "AttachTarget").flags(flags);
    }

    /** The JVM's pid in the test's namespace, whatever namespace the JVM is in. */
    public long pid() {
        return pid;
    }

    public Child child() {
        return child;
    }

    /** The path under which the test can reach a file in the JVM's mount namespace. */
    public Path inside(String path) {
        return Path.of("/proc/" + pid + "/root" + path);
    }

    public void work() throws Exception {
        Path order = Files.createFile(child.folder().resolve("go"));
        child.await("the work", () -> Files.notExists(order));
    }

    /** Starts sampler record, and returns once it samples. */
    public Child beginRecord(Installation tool, Object... more) throws Exception {
        Child record = tool.start(Stream.concat(Stream.of("record", pid, OPTIONS), Stream.of(more)).toArray());
        record.await("sampling", () -> record.errors().contains("sampler: sampling"));
        return record;
    }

    /** Records one call of work(), and ends the tool with Ctrl-C. The outcome is the tool's. */
    public Run record(Installation tool) throws Exception {
        try (Child record = beginRecord(tool, "-o", Jvm.FILE)) {
            work();
            signal("INT", record.pid());
            return Run.of(record.finish().succeeded());
        }
    }

    /** What sampler status --json says, read without a parser: "recording", "idle" or "not loaded". */
    public String state() throws Exception {
        return Tool.run("status", pid, "--json").succeeded().out().replaceAll("(?s).*?\"state\": \"([^\"]*)\".*", "$1");
    }

    /**
     * The files that an attach has left in the JVM's temporary folders. If the JVM shares those folders with the test,
     * only files with its pid in their name count.
     */
    public List<String> leftoverFiles() throws Exception {
        boolean shared = Files.isSameFile(inside("/tmp"), Path.of("/tmp"));
        try (Stream<Path> files = Stream.of("/tmp", "/var/tmp", "/dev/shm", "/run").map(this::inside)
                .flatMap(folder -> Stream.of(folder.toFile().listFiles()).map(File::toPath))) {
            return files.map(file -> file.getFileName().toString()).filter(name -> shared
                    ? name.equals(".attach_pid" + pid) : name.matches("\\.attach_pid.*|\\.sampler-lib.*")).toList();
        }
    }

    public static void signal(String name, long pid) throws Exception {
        Child.run("sh", "-c", "kill -" + name + " " + pid).succeeded();
    }

    /** Lets the JVM exit normally, so that it removes its sockets. */
    public Outcome finish() throws Exception {
        return child.finish();
    }

    @Override
    public void close() {
        child.close();
        for (String name : List.of(".java_pid", ".sampler-")) new File("/tmp", name + pid).delete();
    }
}
