package tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tests.Checks.assertContains;
import static tests.Checks.assertEnough;
import static tests.Checks.assertOneAgentLine;

import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Project;
import harness.Run;
import harness.Steered;
import harness.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A JVM or a system that cannot be sampled is no mistake of the user's, and the application runs on. */
class UnknownJvmTest {
    /** See programs/future.c. The JVM takes the variable's options first. */
    private static Jvm future(Jdk jdk, String kind, Object... program) {
        return new Jvm(jdk, program).environment("JAVA_TOOL_OPTIONS",
                "-agentpath:" + Project.PROGRAMS.resolve("libfuture.so") + "=" + kind);
    }

    @OnEveryJdk
    void itRunsOnWithOneWarningAndTheToolGivesTheReason(Jdk jdk) throws Exception {
        try (Steered jvm = new Steered(future(jdk, "layout", "Staying", "Hello").sampled(""))) {
            assertToolSays(jvm, "_orig_pc_offset");
            Outcome outcome = jvm.child().finish().succeeded();

            assertOneAgentLine(outcome, "_orig_pc_offset", "runs without the profiler");
            assertTrue(Files.notExists(Path.of("/tmp/.sampler-" + outcome.pid())));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void soItIsWithALaterJavaWhetherPreloadedOrAttached(boolean isPreloaded) throws Exception {
        Jvm launch = future(Jdk.usual(), "version", "Staying", "Hello");
        try (Steered jvm = new Steered(isPreloaded ? launch.agent("start=off") : launch)) {
            assertToolSays(jvm, "this JVM is of Java");

            assertEquals(isPreloaded ? 1 : 0, jvm.child().finish().succeeded().agentLines().size());
        }
    }

    @Test
    void theToolAttachesToAJvmThatShortensItsThreadsNamesAsJava26Does() throws Exception {
        try (Steered jvm = new Steered(future(Jdk.usual(), "version", "Staying", "ShortNames"))) {
            assertToolSays(jvm, "this JVM is of Java");
        }
    }

    private static void assertToolSays(Steered jvm, String reason) throws Exception {
        Outcome record = Tool.run("record", jvm.child().pid());
        Outcome doctor = Tool.run("doctor", jvm.child().pid());

        assertEquals(1, record.status());
        assertContains(record.err(), reason);
        assertContains(jvm.tool("status").out(), "Unavailable", reason);
        assertContains(jvm.tool("status", "--json").out(), "\"unavailable\"");
        assertEquals(1, doctor.status());
        assertTrue(doctor.out().lines().anyMatch(line -> line.startsWith("blocks") && line.contains(reason)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"onerror=exit", "intervall=1ms"})
    void onlyTheUsersWishOrMistakeStopsIt(String option) throws Exception {
        Outcome outcome = future(Jdk.usual(), "layout", "Hello").agent(option).run();

        assertEquals(1, outcome.status());
        assertEquals(1, outcome.agentLines().size(), outcome::toString);
    }

    @Test
    void aWorkingFolderThatCannotTakeTheDefaultFileCostsAWarning() throws Exception {
        Jvm launch = new Jvm(Jdk.usual(), "Staying", "Hello").agent("")
                .through("sh", "-c", "cd /proc && exec \"$@\"", "sh");
        try (Steered jvm = new Steered(launch)) {
            assertContains(jvm.tool("status").out(), "idle", "/proc/sampler-");
            jvm.tool("record", "-d", "300ms", "--view", "wall");

            assertOneAgentLine(jvm.child().finish().succeeded(), "runs without the profiler");
        }
    }

    @Test
    void soDoesAFileThatFindsNoRoom() throws Exception {
        Outcome outcome = new Jvm(Jdk.usual(), "Hello").sampled("").through("prlimit", "--fsize=2000").run();

        assertOneAgentLine(outcome.succeeded(), "ulimit -f", "runs without the profiler");
    }

    @Test
    void anOptionThatTheJdkCannotServeIsLeftOut() throws Exception {
        Jdk oldest = Jdk.all().get(0);
        assumeTrue(oldest.version() == 8, "later JDKs can serve every option");
        Run run = new Jvm(oldest, "Burn", 300).sampled("alloc=512k,live,quiet").record();

        assertOneAgentLine(run.outcome(), "alloc", "goes on without it");
        assertEnough(run.samples());
        assertEquals(0, run.recording().settings().getLong("allocInterval"));
    }
}
