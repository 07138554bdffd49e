package tests.agent.lifecycle;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import harness.Jdk;
import harness.Jvm;
import harness.Project;
import harness.Recording;
import harness.Run;
import harness.Samples;
import harness.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tests.support.Checks;
import tests.support.OnEveryJdk;

/**
 * The agent's allocations and writes fail, and its stack walks start from corrupted registers, with every feature on.
 */
class FaultTest {
    private static final String EVERYTHING = "file=" + Jvm.FILE + ",stream=stream,ring=on,flush=20ms,counters=10ms,"
            + "calls=Faulty,hot-check=sync,hot-entries=50,lock=1us,slow=1ms,slow-file=slow-%n.jfr,quiet";

    @OnEveryJdk
    void failedAllocationsCostOnlySamples(Jdk jdk) throws Exception {
        Run run = survive(jdk, "allocations", "interval=1ms,wait=1ms");

        assertTrue(run.recording().health("dropped(Memory|Write)") > 0);
    }

    @Test
    void aStartThatFindsNoMemoryIsRefusedAndTheNextWorks() throws Exception {
        Run run = survive(Jdk.usual(), "starts", "interval=1ms,wait=1ms");

        assertTrue(run.number("refused") >= 10, run.outcome()::toString);
    }

    /** Leaves `wait` off, since several waits for a CPU can be merged into one event, which would upset the count. */
    @Test
    void theFileCountsTheSamplesThatFailedAllocationsCostIt() throws Exception {
        Run run = survive(Jdk.usual(), "allocations", "interval=1ms,live=off");

        assertAccountedFor(run.recording());
    }

    @Test
    void failedWritesAreCountedAndCostTheRingNothing() throws Exception {
        Run run = survive(Jdk.usual(), "writes", "interval=1ms");

        Checks.assertContains(run.outcome().err(), "No space left on device");
        assertAccountedFor(run.recording());
        assertEquals(0, Recording.read(run.outcome().folder().resolve("dump.jfr")).health("droppedWrite"));
    }

    @OnEveryJdk
    void walksFromWrongRegistersHarmNothing(Jdk jdk) throws Exception {
        Run run = survive(jdk, "registers", "interval=100us,wait=1ms");

        assertTrue(run.number("wild_reads") > 0, run.outcome()::toString);
        assertTrue(run.recording().health("incomplete.*") > 0);
    }

    /**
     * Runs the scenario. Asserts that the application's results are right, that every file opens, and that sampling
     * recovers.
     */
    private static Run survive(Jdk jdk, String scenario, String options) throws Exception {
        Path faults = Project.PROGRAMS.resolve("libfaults.so");
        String objects = jdk.version() >= 11 ? ",alloc=64k,live," : ",";
        Run run = new Jvm(jdk, "Faulty", scenario, EVERYTHING + objects + options).agent("start=off").withApi()
                .environment("LD_PRELOAD", faults).flags("-agentpath:" + faults).checkingJni().record();

        assertEquals(0, run.number("lost_steps"));
        // Before "began", JDK 8's own launcher causes warnings.
        assertFalse(run.outcome().out().matches("(?s).*began.*WARNING.*"), run.outcome()::toString);
        Samples afterwards = run.samples().holding("Faulty.afterwards");
        assertTrue(afterwards.where(sample -> !sample.stack().isMarked()).count() > 0, run.outcome()::toString);
        Tool.collapse(run.file());
        for (Path file : otherRecordings(run)) Recording.read(file);
        return run;
    }

    private static List<Path> otherRecordings(Run run) throws Exception {
        try (Stream<Path> files = Files.walk(run.outcome().folder())) {
            return files.filter(file -> file.getFileName().toString().matches("(dump|slow|sampler-chunk).*")).toList();
        }
    }

    /** A few samples are counted before the last flush, and queued after it. */
    private static void assertAccountedFor(Recording recording) {
        long dropped = recording.health("dropped(Memory|Write)");
        long missing = recording.health("samples") - recording.wall().count();

        assertTrue(dropped > 0 && missing > 0 && missing <= dropped + 5,
                () -> recording.file() + " lacks " + missing + " samples, and counts " + dropped);
    }
}
