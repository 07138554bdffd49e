package tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import harness.Child;
import harness.Installation;
import harness.Nobody;
import harness.Outcome;
import harness.Project;
import harness.Run;
import harness.Samples;
import harness.Tenant;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Assertions that the tests of attaching share. */
final class Attaching {
    private Attaching() { }

    static void assumeRoot() {
        assumeTrue(Nobody.weAreRoot(), "only root can act as another user");
    }

    /** The samples are those of one Tenant.work, with its Java and C frames in order. */
    static void assertWorked(Samples samples) {
        Samples serving = samples.holding("Tenant.serve");
        // The last round of work runs over.
        assertEquals(Tenant.WORK_NANOS, serving.nanos(), 0.25 * Tenant.WORK_NANOS, samples::toString);
        Checks.assertAll(serving, sample -> sample.stack().isNamed());
        Checks.assertShare(0.95, serving, sample -> sample.stack().holdsInOrder("java.lang.Thread.run", "Tenant.work"));
        assertTrue(serving.where(sample -> sample.stack().holdsInOrder("Split.roundTrip", "call_back",
                "Split.calledBack", "burn_outer", "burn_inner")).count() > 0, serving::toString);
    }

    /** The tool records it, leaves nothing there, and adds nothing to its standard output. Ends the tenant. */
    static Run assertRecords(Installation tool, Tenant tenant) throws Exception {
        Run run = tenant.record(tool);
        assertWorked(run.samples());
        assertEquals(List.of(), tenant.litter());
        assertTrue(!run.outcome().err().contains("warning"), run.outcome()::toString);
        assertUnharmed(tenant);
        return run;
    }

    static void assertUnharmed(Tenant tenant) throws Exception {
        Outcome outcome = tenant.finish().succeeded();
        assertEquals("ready\n", outcome.out());
        assertEquals(List.of(), outcome.agentLines());
    }

    /** The tool has failed, and the command at the end of its message works. Returns how that ended. */
    static Outcome convertKept(Outcome failed) throws Exception {
        assertEquals(1, failed.status(), failed::toString);
        Checks.assertContains(failed.err(), "the recording is kept in " + failed.folder());
        String arguments = failed.err().substring(failed.err().lastIndexOf(": sampler ") + ": sampler".length());
        return Child.run("sh", "-c", "\"$0\"" + arguments, Project.TOOL).succeeded();
    }

    /** Whether the tool is asleep in a write to its standard output. */
    static boolean isWriting(long pid) throws Exception {
        String write = System.getProperty("os.arch").equals("amd64") ? "1" : "64";
        return Files.readString(Path.of("/proc/" + pid + "/comm")).equals("sampler\n")
                && Files.readString(Path.of("/proc/" + pid + "/syscall")).startsWith(write + " 0x1 ");
    }

    static void assertRefused(Outcome outcome, String... parts) {
        assertEquals(1, outcome.status(), outcome::toString);
        assertEquals("", outcome.out());
        assertEquals(1, outcome.err().lines().count(), outcome::toString);
        Checks.assertContains(outcome.err(), parts);
    }

    /**
     * The tool refuses, and sends no SIGQUIT: that would end the JVM, make it print its threads, or
     * make it listen. Ends the tenant.
     */
    static void assertLeftAlone(Installation tool, Tenant tenant, String... parts) throws Exception {
        assertRefused(tool.run("record", tenant.pid(), "-d", "1s"), parts);
        assertEquals(List.of(), tenant.litter());
        assertTrue(Files.notExists(tenant.inside("/tmp/.java_pid" + tenant.pid())));
        assertUnharmed(tenant);
    }
}
