package tests.agent.lifecycle;

import static harness.Installation.BUILT;
import static org.junit.jupiter.api.Assertions.assertFalse;

import harness.AttachTarget;
import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Project;
import harness.Recording;
import harness.Run;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A JVM that runs the program Steps, and its consumers. Each knows what the JVM did while it was there. */
final class Subscribers implements AutoCloseable {
    private final AttachTarget target;
    private final List<Subscriber> present = new ArrayList<>();

    Subscribers(Jdk jdk, int stepMillis) throws Exception {
        target = new AttachTarget(new Jvm(jdk, "Steps", stepMillis).sharingCounters());
    }

    long pid() {
        return target.pid();
    }

    String status() throws Exception {
        return BUILT.run("status", pid(), "--json").succeeded().out();
    }

    /** Starts the JVM's own recording. */
    Subscriber start(String options) throws Exception {
        Path file = Project.newFolder().resolve(Jvm.FILE);
        BUILT.run("start", pid(), "file=" + file, options).succeeded();
        return add(new Subscriber(options, null, file));
    }

    /** Starts sampler record, and returns once the JVM has switched on all that it asks for. */
    Subscriber record(String... options) throws Exception {
        Child tool =
                BUILT.start(Stream.concat(Stream.of("record", pid(), "-o", Jvm.FILE), Stream.of(options)).toArray());
        Subscriber subscriber = add(new Subscriber(String.join(" ", options), tool, null));
        tool.await("sampling", () -> tool.errors().contains("sampler: sampling"));
        tool.await("its sources", () -> !status().contains("\"switching\""));
        return subscriber;
    }

    private Subscriber add(Subscriber subscriber) {
        present.add(subscriber);
        return subscriber;
    }

    void step() throws Exception {
        target.work();
        Outcome soFar = new Outcome(List.of(), null, 0, 0, target.child().output(), "", 0);
        for (Subscriber subscriber : present) {
            subscriber.steps++;
            subscriber.cpuNanos += soFar.number("cpu_ns");
            subscriber.bytes += soFar.number("bytes");
        }
    }

    void awaitConsumer(Child tool) throws Exception {
        tool.await("its subscription", () -> status().contains("\"pid\": " + tool.pid() + ","));
    }

    void awaitIdle() throws Exception {
        target.child().await("the end of the recording", () -> target.state().equals("idle"));
    }

    /** By the agent, for all consumers. It is up to date only with counters=off, when the tool asks the agent. */
    long samplesTaken() throws Exception {
        String json = BUILT.run("counters", pid(), "sampler.samples", "--json").succeeded().out();
        return Long.parseLong(json.replaceAll("(?s).*\"value\": (\\d+).*", "$1"));
    }

    @Override
    public void close() {
        present.stream().filter(subscriber -> !subscriber.isOwn()).forEach(subscriber -> subscriber.tool.close());
        target.close();
    }

    /** A run of sampler record, or the JVM's own recording. */
    final class Subscriber {
        private final String options;
        private final Child tool;
        private final Path file;
        private int steps;
        private long cpuNanos;
        private long bytes;

        private Subscriber(String options, Child tool, Path file) {
            this.options = options;
            this.tool = tool;
            this.file = file;
        }

        boolean isOwn() {
            return tool == null;
        }

        long pid() {
            return tool.pid();
        }

        int steps() {
            return steps;
        }

        long cpuNanos() {
            return cpuNanos;
        }

        long bytes() {
            return bytes;
        }

        Recording leave() throws Exception {
            present.remove(this);
            if (isOwn()) {
                BUILT.run("stop", target.pid()).succeeded();
                return Recording.read(file);
            }
            return Run.of(interrupt()).recording();
        }

        Outcome interrupt() throws Exception {
            present.remove(this);
            Outcome outcome = tool.terminate().succeeded();
            assertFalse(outcome.err().contains("cut short"), outcome::toString);
            return outcome;
        }

        /** For a tool that something else has ended. */
        Recording awaitEnd() throws Exception {
            present.remove(this);
            return Run.of(tool.finish().succeeded()).recording();
        }

        void kill() throws Exception {
            present.remove(this);
            tool.kill();
        }

        @Override
        public String toString() {
            return options + " for " + steps + " steps";
        }
    }
}
