package harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Every state in which a kill could leave a recording: a copy of it after each of the agent's writes. */
public final class Snapshots {
    private Snapshots() { }

    /** Runs the JVM under programs/snapshots.c, and returns the copies in order. */
    public static List<Path> of(Jvm jvm) throws Exception {
        Path folder = Project.newFolder();
        Run run = jvm.environment("LD_PRELOAD", Project.PROGRAMS.resolve("libsnapshots.so"))
                .environment("SNAPSHOTS_OF", Jvm.FILE).environment("SNAPSHOTS_IN", folder).record();
        try (Stream<Path> files = Files.list(folder)) {
            List<Path> copies = files.sorted().toList();
            if (copies.isEmpty() || Files.mismatch(copies.get(copies.size() - 1), run.file()) >= 0) {
                throw new AssertionError("the agent writes with a call that snapshots.c does not wrap");
            }
            return copies;
        }
    }
}
