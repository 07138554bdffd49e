package tests.agent.jfr;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tests.support.Checks.assertContains;

import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Project;
import harness.Recording;
import harness.Run;
import harness.Samples;
import harness.Tool;
import harness.Workload;
import java.io.EOFException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Test;
import tests.support.Cases;
import tests.support.Checks;
import tests.support.OnEveryJdk;

/** The file is real JFR, which other people's tools read. */
class OtherReadersTest {
    private static final int SIZE_OFFSET = 8;
    private static final int DURATION_OFFSET = 40;

    @OnEveryJdk
    void theJfrToolCountsAndPrintsEverySample(Jdk reader) throws Exception {
        assumeTrue(reader.version() >= 11, "not every JDK 8 has the jfr tool");
        Run run = Cases.split(Jdk.usual());
        Path jfr = reader.program("jfr");

        String summary = Child.run(jfr, "summary", run.file()).succeeded().out();
        String printed = Child.run(jfr, "print", "--stack-depth", "64", run.file()).succeeded().out();

        assertContains(summary.replaceAll(" +", " "), " jdk.ExecutionSample " + run.samples().count() + " ");
        assertEquals(run.samples().count(), printed.lines().filter("jdk.ExecutionSample {"::equals).count());
        assertEquals(run.blocked().count(), printed.lines().filter("jdk.NativeMethodSample {"::equals).count());
        assertContains(printed, "Split.calledBack()", "burn_inner", "sampler.Health");
    }

    @Test
    void asyncProfilersConverterSeesEverySample() throws Exception {
        assumeTrue(Project.asyncProfiler().isPresent(), "ASYNC_PROFILER does not name a built async-profiler");
        Run run = Cases.split(Jdk.usual());
        Path output = Project.newFolder().resolve("stacks.collapsed");

        Child.run("env", "JAVA_HOME=" + Jdk.host().home(), Project.asyncProfiler().get().resolve("bin/jfrconv"),
                "--cpu", "-o", "collapsed", run.file(), output).succeeded();

        Map<String, Long> stacks = Tool.parseCollapsed(Files.readString(output));
        assertEquals(run.samples().count(), Tool.total(stacks, ""));
        assertEquals(run.samples().holding("Split.calledBack").count(), Tool.total(stacks, "Split.calledBack"));
        assertEquals(run.samples().holding("burn_inner").count(), Tool.total(stacks, "burn_inner"));
    }

    @Test
    void aLaterChunkOpensWithoutThoseBeforeIt() throws Exception {
        Path pieces = Project.newFolder();
        try (Child jvm = new Jvm(Jdk.usual(), "RandomStacks", 600, 1900).sampled("interval=1ms,flush=50ms").start()) {
            Path file = jvm.folder().resolve(Jvm.FILE);
            jvm.await("a second chunk", () -> Files.exists(file) && hasSecondChunk(file));
            jvm.terminate();
            Child.run(Jdk.host().program("jfr"), "disassemble", "--max-chunks", "1", "--output", pieces, file)
                    .succeeded();
        }

        Samples work = Recording.read(pieces.resolve("recording_1.jfr")).samples().onThread("work");

        assertTrue(work.holding(Workload.ROOT).count() > 0, work::toString);
        Checks.assertNone(work.where(sample -> !sample.stack().isNamed()));
    }

    @OnEveryJdk
    void theRecordingNamesTheJvmButNotItsArguments(Jdk jdk) throws Exception {
        Run run = new Jvm(jdk, "Hello", "password-one").flags("-Dsecret=password-two").sampled("").record();
        RecordedEvent jvm = run.recording().first("jdk.JVMInformation");

        assertEquals(run.outcome().pid(), jvm.getLong("pid"));
        assertEquals("Hello", jvm.getString("javaArguments"));
        assertContains(jvm.getString("jvmName"), "VM");
        assertFalse(Files.readString(run.file(), StandardCharsets.ISO_8859_1).contains("password"));
    }

    /** A chunk's header holds its size and its duration. The file's reserved space is a chunk with a duration of 0. */
    private static boolean hasSecondChunk(Path file) throws IOException {
        try (RandomAccessFile bytes = new RandomAccessFile(file.toFile(), "r")) {
            bytes.seek(SIZE_OFFSET);
            bytes.seek(bytes.readLong() + DURATION_OFFSET);
            return bytes.readLong() > 0;
        } catch (EOFException onlyOne) {
            return false;
        }
    }
}
