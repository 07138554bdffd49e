package harness;

import java.io.IOException;
import java.nio.file.Path;

/** A JVM that has ended, and its recording. */
public record Run(Outcome outcome, Recording recording) {
    public static Run of(Outcome outcome) throws IOException {
        return new Run(outcome, Recording.read(outcome.folder().resolve(Jvm.FILE)));
    }

    public Path file() {
        return recording.file();
    }

    public long number(String name) {
        return outcome.number(name);
    }

    /** The samples of CPU time. */
    public Samples samples() {
        return recording.samples();
    }

    public Samples blocked() {
        return recording.blocked();
    }

    public Samples wall() {
        return recording.wall();
    }

    /** The samples of a workload's thread. */
    public Samples work() {
        return samples().onThread("work");
    }

    /** The recorded time of a workload's thread, over the CPU time that it measured. */
    public double coverage() {
        return (double) work().nanos() / number("cpu_ns");
    }
}
