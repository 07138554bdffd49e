package tests.support;

import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Project;
import harness.Recording;
import harness.RunningJvm;
import harness.Sample;
import harness.Samples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Helpers for the tests of the agent's outputs: files, folders, FIFOs and the socket. */
public final class Streams {
    private Streams() { }

    /** A JVM with one thread that works and blocks in turn, and one that only waits. */
    public static RunningJvm busy(Jdk jdk, String options) throws Exception {
        return new RunningJvm(new Jvm(jdk, "WaitsUntilEof", "computeAndPoll", "park").agent("quiet," + options));
    }

    /**
     * The samples as text that is equal in every copy of a recording. Times are left out, since each chunk has its own
     * clock.
     */
    public static List<String> contents(Samples samples) {
        return samples.list().stream().map(sample -> sample.threadName() + " " + sample.state() + " " + sample.weight()
                + " " + sample.stack()).sorted().toList();
    }

    public static List<Path> recordingsIn(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> file.toString().endsWith(".jfr")).sorted().toList();
        }
    }

    public static Samples readEach(List<Path> files) throws Exception {
        List<Sample> samples = new ArrayList<>();
        for (Path file : files) samples.addAll(Recording.read(file).wall().list());
        return new Samples(samples);
    }

    /** Runs a line of the shell in a new folder, with the tool as $0. */
    public static Child shell(String line) throws IOException {
        return new Child(Project.newFolder(), Map.of(), List.of("sh", "-c", line, Project.TOOL.toString()));
    }
}
