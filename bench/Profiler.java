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

/** The profilers that are compared, each set to sample CPU time into a JFR file. */
enum Profiler {
    NONE("none"),
    SAMPLER("sampler"),
    ASYNC_PROFILER("async-profiler"),
    JDK_RECORDER("JDK recorder");

    private static final int JDK_SHORTEST_MICROS = 1000;

    private final String title;

    Profiler(String title) {
        this.title = title;
    }

    static List<Profiler> available() {
        return Project.asyncProfiler().isPresent()
                ? List.of(SAMPLER, ASYNC_PROFILER, JDK_RECORDER) : List.of(SAMPLER, JDK_RECORDER);
    }

    static List<Profiler> peers() {
        return available().stream().filter(profiler -> profiler != SAMPLER).toList();
    }

    Jvm addTo(Jvm jvm, int micros) throws IOException {
        return switch (this) {
            case NONE -> jvm;
            case SAMPLER -> jvm.sampled("interval=" + micros + "us");
            case ASYNC_PROFILER -> jvm.flags("-agentpath:" + Project.asyncProfiler().orElseThrow()
                    + "/lib/libasyncProfiler.so=start,event=cpu,interval=" + micros + "us,file=" + Jvm.FILE);
            case JDK_RECORDER -> jvm.flags("-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints",
                    "-XX:FlightRecorderOptions=stackdepth=2048,repository=.",
                    "-XX:StartFlightRecording=dumponexit=true,filename=" + Jvm.FILE + ",settings=" + settings(micros));
        };
    }

    Run record(Jvm jvm, int micros) throws Exception {
        Outcome outcome = addTo(jvm, micros).run().succeeded();
        return new Run(outcome, Recording.read(outcome.folder().resolve(Jvm.FILE), micros * 1000L));
    }

    /** Only the two sample events, so that the JDK's recorder is not charged for what else it can do. */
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
