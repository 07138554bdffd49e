package tests.support;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import harness.AttachTarget;
import harness.Child;
import harness.Installation;
import harness.Nobody;
import harness.Outcome;
import harness.Project;
import harness.Run;
import harness.Samples;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Assertions that the tests of attaching share. */
public final class AttachChecks {
    private AttachChecks() { }

    public static void assumeRoot() {
        assumeTrue(Nobody.weAreRoot(), "only root can act as another user");
    }

    /** Asserts that the samples are those of one AttachTarget.work(), with its Java and C frames in order. */
    public static void assertWorked(Samples samples) {
        Samples serving = samples.holding("AttachTarget.serve");
        // The last round of work overshoots.
        assertEquals(AttachTarget.WORK_NANOS, serving.nanos(), 0.25 * AttachTarget.WORK_NANOS, samples::toString);
        Checks.assertAll(serving, sample -> sample.stack().isNamed());
        Checks.assertShare(0.95, serving,
                sample -> sample.stack().holdsInOrder("java.lang.Thread.run", "AttachTarget.work"));
        assertTrue(serving.where(sample -> sample.stack().holdsInOrder("Split.roundTrip", "call_back",
                "Split.calledBack", "burn_outer", "burn_inner")).count() > 0, serving::toString);
    }

    /**
     * Asserts that the tool records the target, leaves no file behind, and adds nothing to the JVM's standard output.
     * Ends the target.
     */
    public static Run assertRecords(Installation tool, AttachTarget target) throws Exception {
        Run run = target.record(tool);
        assertWorked(run.samples());
        assertEquals(List.of(), target.leftoverFiles());
        assertTrue(!run.outcome().err().contains("warning"), run.outcome()::toString);
        assertUnharmed(target);
        return run;
    }

    public static void assertUnharmed(AttachTarget target) throws Exception {
        Outcome outcome = target.finish().succeeded();
        assertEquals("ready\n", outcome.out());
        assertEquals(List.of(), outcome.agentLines());
    }

    /**
     * Asserts that the tool has failed, and that the command suggested at the end of its message works. Returns that
     * command's outcome.
     */
    public static Outcome convertKept(Outcome failed) throws Exception {
        assertEquals(1, failed.status(), failed::toString);
        Checks.assertContains(failed.err(), "the recording is kept in " + failed.folder());
        String arguments = failed.err().substring(failed.err().lastIndexOf(": sampler ") + ": sampler".length());
        return Child.run("sh", "-c", "\"$0\"" + arguments, Project.TOOL).succeeded();
    }

    /** Whether the tool is asleep in a write to its standard output. */
    public static boolean isWriting(long pid) throws Exception {
        String write = System.getProperty("os.arch").equals("amd64") ? "1" : "64";
        return Files.readString(Path.of("/proc/" + pid + "/comm")).equals("sampler\n")
                && Files.readString(Path.of("/proc/" + pid + "/syscall")).startsWith(write + " 0x1 ");
    }

    public static void assertRefused(Outcome outcome, String... parts) {
        assertEquals(1, outcome.status(), outcome::toString);
        assertEquals("", outcome.out());
        assertEquals(1, outcome.err().lines().count(), outcome::toString);
        Checks.assertContains(outcome.err(), parts);
    }

    /**
     * Asserts that the tool refuses, and sends no SIGQUIT. That signal would end the JVM, make it print its threads, or
     * start its attach listener. Ends the target.
     */
    public static void assertLeftAlone(Installation tool, AttachTarget target, String... parts) throws Exception {
        assertRefused(tool.run("record", target.pid(), "-d", "1s"), parts);
        assertEquals(List.of(), target.leftoverFiles());
        assertTrue(Files.notExists(target.inside("/tmp/.java_pid" + target.pid())));
        assertUnharmed(target);
    }
}
