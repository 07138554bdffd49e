package harness;

import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A JVM that prints "ready" and runs until its standard input ends. Tests control it through the tool. */
public final class RunningJvm implements AutoCloseable {
    private final Child child;

    public RunningJvm(Jvm jvm) throws Exception {
        child = jvm.start();
        child.awaitOutput("ready");
    }

    public Child child() {
        return child;
    }

    public Path file(String name) {
        return child.folder().resolve(name);
    }

    /** Runs a command of the tool on this JVM, which must succeed. */
    public Outcome tool(String command, Object... more) throws Exception {
        return Tool.run(Stream.concat(Stream.of(command, child.pid()), Stream.of(more)).toArray()).succeeded();
    }

    /** The first integer field with that name in the output of `sampler status --json`. */
    public long status(String name) throws Exception {
        String json = tool("status", "--json").out();
        Matcher field = Pattern.compile("\"" + name + "\": (\\d+)").matcher(json);
        if (!field.find()) throw new AssertionError("no " + name + " in " + json);
        return Long.parseLong(field.group(1));
    }

    /** Waits until that field of the status has grown by `amount`. */
    public void awaitMore(String name, long amount) throws Exception {
        long wanted = status(name) + amount;
        child.await("more " + name, () -> status(name) >= wanted);
    }

    public Recording dump(Object... flags) throws Exception {
        return Run.of(tool("dump", Stream.concat(Stream.of("-o", Jvm.FILE), Stream.of(flags)).toArray())).recording();
    }

    /** Ends the JVM, and reads its recording. */
    public Run finish() throws Exception {
        return Run.of(child.finish().succeeded());
    }

    @Override
    public void close() {
        child.close();
    }
}
