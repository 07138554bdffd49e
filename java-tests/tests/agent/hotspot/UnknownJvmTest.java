package tests.agent.hotspot;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tests.support.Checks.assertContains;
import static tests.support.Checks.assertEnough;
import static tests.support.Checks.assertNoSocketSince;
import static tests.support.Checks.assertOneAgentLine;

import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Project;
import harness.Run;
import harness.RunningJvm;
import harness.Tool;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tests.support.OnEveryJdk;

/** A JVM or a system that cannot be sampled is not the user's mistake, so the application keeps running. */
class UnknownJvmTest {
    /** See programs/unknown_jvm.c. The JVM loads an agent from JAVA_TOOL_OPTIONS before those on the command line. */
    static Jvm unknownJvm(Jdk jdk, String kind, Object... program) {
        return new Jvm(jdk, program).environment("JAVA_TOOL_OPTIONS",
                "-agentpath:" + Project.PROGRAMS.resolve("libunknown_jvm.so") + "=" + kind);
    }

    @OnEveryJdk
    void anUnknownLayoutCostsOneWarningAndTheToolGivesTheReason(Jdk jdk) throws Exception {
        Instant start = Instant.now();
        try (RunningJvm jvm = new RunningJvm(unknownJvm(jdk, "layout", "RunThenWait", "Hello").sampled(""))) {
            assertToolSays(jvm, "_orig_pc_offset");
            Outcome outcome = jvm.child().finish().succeeded();

            assertOneAgentLine(outcome, "_orig_pc_offset", "runs without the profiler");
            assertNoSocketSince(start, outcome.pid());
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLaterJavaThatFailsTheChecksKeepsRunningPreloadedOrAttached(boolean isPreloaded) throws Exception {
        Jvm launch = unknownJvm(Jdk.usual(), "version,_name_index", "RunThenWait", "Hello");
        try (RunningJvm jvm = new RunningJvm(isPreloaded ? launch.agent("start=off") : launch)) {
            assertToolSays(jvm, "this JVM is of Java");

            assertEquals(0, jvm.child().finish().succeeded().agentLines().size(), "the tool gave the reason");
        }
    }

    @Test
    void theToolAttachesToAJvmThatShortensItsThreadsNamesAsJava26Does() throws Exception {
        Jvm launch = unknownJvm(Jdk.usual(), "version,_name_index", "RunThenWait", "ShortNames");
        try (RunningJvm jvm = new RunningJvm(launch)) {
            assertToolSays(jvm, "this JVM is of Java");
        }
    }

    private static void assertToolSays(RunningJvm jvm, String reason) throws Exception {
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
    void onlyOnerrorExitOrABadOptionStopsTheJvm(String option) throws Exception {
        Outcome outcome = unknownJvm(Jdk.usual(), "layout", "Hello").agent(option).run();

        assertEquals(1, outcome.status());
        assertEquals(1, outcome.agentLines().size(), outcome::toString);
    }

    @Test
    void aWorkingFolderThatCannotTakeTheDefaultFileCostsAWarning() throws Exception {
        Jvm launch = new Jvm(Jdk.usual(), "RunThenWait", "Hello").agent("")
                .through("sh", "-c", "cd /proc && exec \"$@\"", "sh");
        try (RunningJvm jvm = new RunningJvm(launch)) {
            assertContains(jvm.tool("status").out(), "idle", "/proc/sampler-");
            jvm.tool("record", "-d", "300ms", "--view", "wall");

            assertOneAgentLine(jvm.child().finish().succeeded(), "runs without the profiler");
        }
    }

    @Test
    void aFileThatFindsNoRoomCostsAWarning() throws Exception {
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
