package harness;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A process that a test started. Every wait has a timeout, and close() kills the process and its descendants. */
public final class Child implements AutoCloseable {
    /** Catches hangs only: far longer than anything takes on a slow machine. */
    private static final long WATCHDOG_SECONDS = Guest.isUsed() ? 1800 : 300;
    private static final long FILE_CLOCK_LAG_MILLIS = 100;

    private final List<String> command;
    private final Path folder;
    private final Path out;
    private final Path err;
    private final long started;
    private final Process process;

    public Child(Path folder, Map<String, String> environment, List<String> command) throws IOException {
        this.command = command;
        this.folder = folder;
        out = Files.createTempFile(folder, "stdout-", ".txt");
        err = Files.createTempFile(folder, "stderr-", ".txt");
        ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile())
                .redirectOutput(out.toFile()).redirectError(err.toFile());
        // These add options to every JVM, and a notice to its output.
        builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS"));
        // The tool must not keep recordings in the real cache folder. Other programs may need theirs.
        builder.environment().remove("SAMPLER_CACHE");
        if (command.stream().anyMatch(word -> word.contains("bin/sampler"))) {
            builder.environment().put("XDG_CACHE_HOME", folder.resolve(".cache").toString());
        }
        builder.environment().putAll(environment);
        started = System.nanoTime();
        long before = System.currentTimeMillis() - FILE_CLOCK_LAG_MILLIS;
        process = builder.start();
        removeSockets(process.pid(), before);
    }

    /** Runs a command to its end in a new folder. */
    public static Outcome run(Object... command) throws Exception {
        try (Child child = new Child(Project.newFolder(), Map.of(), words(command))) {
            return child.finish();
        }
    }

    static List<String> words(Object... words) {
        return Arrays.stream(words).map(String::valueOf).toList();
    }

    public long pid() {
        return process.pid();
    }

    public Path folder() {
        return folder;
    }

    /** The standard output so far. */
    public String output() throws IOException {
        return read(out);
    }

    /** The standard error so far. */
    public String errors() throws IOException {
        return read(err);
    }

    /** Waits until the condition holds, and fails if the process ends first. */
    public void await(String what, Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(WATCHDOG_SECONDS);
        while (true) {
            boolean hopeless = !process.isAlive() || System.nanoTime() > deadline;
            if (condition.call()) return;
            if (hopeless) throw new AssertionError("waited in vain for " + what + ": " + kill());
            Thread.sleep(10);
        }
    }

    public void awaitOutput(String text) throws Exception {
        await(text, () -> output().contains(text));
    }

    /** Writes a line to the standard input. */
    public void send(String line) throws IOException {
        process.getOutputStream().write((line + "\n").getBytes(StandardCharsets.UTF_8));
        process.getOutputStream().flush();
    }

    /** Closes the standard input, and waits for the end. */
    public Outcome finish() throws Exception {
        process.getOutputStream().close();
        return outcome();
    }

    /** Sends SIGTERM. Process.destroy would also close the standard input. */
    public Outcome terminate() throws Exception {
        process.toHandle().destroy();
        return outcome();
    }

    /** Sends SIGKILL. */
    public Outcome kill() throws Exception {
        close();
        return outcome();
    }

    @Override
    public void close() {
        List<ProcessHandle> doomed = Stream.concat(Stream.of(process.toHandle()), process.descendants())
                .filter(ProcessHandle::isAlive).toList();
        process.destroyForcibly();
        doomed.forEach(ProcessHandle::destroyForcibly);
        doomed.forEach(killed -> removeSockets(killed.pid(), Long.MAX_VALUE));
    }

    /** A killed JVM leaves them behind, and a test of a later JVM with the same pid would find them. */
    private static void removeSockets(long pid, long madeBefore) {
        Stream.of(new File("/tmp/.java_pid" + pid), new File("/tmp/.sampler-" + pid))
                .filter(socket -> socket.lastModified() < madeBefore).forEach(File::delete);
    }

    private Outcome outcome() throws Exception {
        if (!process.waitFor(WATCHDOG_SECONDS, TimeUnit.SECONDS)) throw new AssertionError("hung: " + kill());
        long nanos = System.nanoTime() - started;
        return new Outcome(command, folder, process.pid(), process.exitValue(), output(), errors(), nanos);
    }

    private static String read(Path file) throws IOException {
        return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
    }
}
