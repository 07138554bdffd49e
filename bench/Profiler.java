package bench;

import harness.Jvm;
import harness.Outcome;
import harness.Project;
import harness.Recording;
import harness.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The profilers that are compared. Each records into a JFR file. */
enum Profiler {
    NONE("none"),
    SAMPLER("sampler"),
    ASYNC_PROFILER("async-profiler"),
    JDK_RECORDER("JDK recorder");

    private static final int JDK_SHORTEST_MICROS = 1000;
    private static final int WALL_MICROS = 10_000;

    private final String title;

    Profiler(String title) {
        this.title = title;
    }

    static List<Profiler> available() {
        return availableOf(SAMPLER, ASYNC_PROFILER, JDK_RECORDER);
    }

    /** Those of the given profilers that can be run here. */
    static List<Profiler> availableOf(Profiler... profilers) {
        return Stream.of(profilers).filter(Profiler::isAvailable).toList();
    }

    boolean isAvailable() {
        return this != ASYNC_PROFILER || Project.asyncProfiler().isPresent();
    }

    static List<Profiler> peers() {
        return available().stream().filter(profiler -> profiler != SAMPLER).toList();
    }

    /** Makes the JVM sample CPU time with this profiler. */
    Jvm addTo(Jvm jvm, int micros) throws IOException {
        return switch (this) {
            case NONE -> jvm;
            case SAMPLER -> jvm.sampled("interval=" + micros + "us");
            case ASYNC_PROFILER -> withAsyncProfiler(jvm, "event=cpu,interval=" + micros + "us");
            case JDK_RECORDER -> jvm.flags("-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints",
                    "-XX:FlightRecorderOptions=stackdepth=2048,repository=.",
                    "-XX:StartFlightRecording=dumponexit=true,filename=" + Jvm.FILE + ",settings=" + settings(micros));
        };
    }

    /** Makes the JVM sample every thread each 10 ms, running or not. */
    Jvm addWallTo(Jvm jvm) {
        return switch (this) {
            case NONE -> jvm;
            case SAMPLER -> jvm.sampled("interval=" + WALL_MICROS + "us,wait=" + WALL_MICROS + "us");
            case ASYNC_PROFILER -> withAsyncProfiler(jvm, "event=wall,interval=" + WALL_MICROS + "us");
            case JDK_RECORDER -> throw new UnsupportedOperationException("it does not sample waiting threads");
        };
    }

    Run record(Jvm jvm, int micros) throws Exception {
        return runAndRead(addTo(jvm, micros), micros);
    }

    Run recordWall(Jvm jvm) throws Exception {
        return runAndRead(addWallTo(jvm), WALL_MICROS);
    }

    static Jvm withAsyncProfiler(Jvm jvm, String options) {
        return jvm.flags("-agentpath:" + Project.asyncProfiler().orElseThrow() + "/lib/libasyncProfiler.so=start,"
                + options + ",file=" + Jvm.FILE);
    }

    private static Run runAndRead(Jvm jvm, int micros) throws Exception {
        Outcome outcome = jvm.run().succeeded();
        return new Run(outcome, Recording.read(outcome.folder().resolve(Jvm.FILE), micros * 1000L));
    }

    /** Enables only the two sample events, so that the JDK's recorder is not charged for its other events. */
    private static Path settings(int micros) throws IOException {
        String body = "<setting name=\"enabled\">true</setting><setting name=\"period\">"
                + Math.max(micros, JDK_SHORTEST_MICROS) / 1000 + " ms</setting>";
        return Files.writeString(Project.newFolder().resolve("samples.jfc"),
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<configuration version=\"2.0\">"
                        + "<event name=\"jdk.ExecutionSample\">" + body + "</event>"
                        + "<event name=\"jdk.NativeMethodSample\">" + body + "</event></configuration>\n");
    }

    @Override
    public String toString() {
        return title;
    }
}
