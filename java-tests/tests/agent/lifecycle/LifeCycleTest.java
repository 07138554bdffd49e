package tests.agent.lifecycle;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tests.support.Checks.assertContains;
import static tests.support.Checks.assertEnough;
import static tests.support.Checks.assertOneAgentLine;

import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Project;
import harness.Recording;
import harness.ResourceUsage;
import harness.Run;
import harness.RunningJvm;
import harness.Samples;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import tests.support.Checks;
import tests.support.OnEveryJdk;
import tests.support.Streams;

/** Loading the agent late, and starting and stopping it. */
class LifeCycleTest {
    private static final String OPTIONS = "interval=4ms,flush=50ms,file=" + Jvm.FILE;

    @OnEveryJdk
    void jattachLoadsTheAgent(Jdk jdk) throws Exception {
        try (RunningJvm jvm = bare(jdk)) {
            Child.run("jattach", jvm.child().pid(), "load", Project.AGENT, true, OPTIONS).succeeded();

            assertSamplesWholly(jvm);
        }
    }

    @OnEveryJdk
    void unquotedJcmdOptionsAreRefusedAndQuotedOnesLoadTheAgent(Jdk jdk) throws Exception {
        assumeTrue(jdk.version() >= 11, "jcmd has JVMTI.agent_load from JDK 11");
        try (RunningJvm jvm = bare(jdk)) {
            assertFalse(load(jdk, jvm, OPTIONS).contains("return code: 0"));
            assertContains(jvm.child().errors(), "'\"interval=10ms,file=a.jfr\"'");

            assertContains(load(jdk, jvm, '"' + OPTIONS + '"'), "return code: 0");
            assertSamplesWholly(jvm);
        }
    }

    @Test
    void twoCopiesAtStartUpMakeOneRecordingAndTheLaterOptionsWin() throws Exception {
        Path copy = Files.copy(Project.AGENT, Project.newFolder().resolve("other.so"));
        Run run = new Jvm(Jdk.usual(), "Burn", 200).sampled("interval=20ms")
                .flags("-agentpath:" + copy + "=java=4ms,quiet")
                .record();

        assertEquals(4, run.recording().settings().getDuration("javaInterval").toMillis());
        assertEquals(20, run.recording().settings().getDuration("nativeInterval").toMillis());
        assertEquals(List.of(run.file()), Streams.recordingsIn(run.outcome().folder()));
    }

    @Test
    void aStartThatNamesNoFileSparesTheEarlierRecording() throws Exception {
        try (RunningJvm jvm = Streams.busy(Jdk.usual(), OPTIONS + ",duration=300ms")) {
            jvm.child().await("its end", () -> jvm.tool("status", "--json").out().contains("\"idle\""));
            long first = jvm.status("samples");

            jvm.tool("start", "duration=off");
            jvm.awaitMore("samples", 20);

            assertEquals(first, jvm.finish().recording().wall().count());
            assertEnough(Recording.read(jvm.file("recording-" + jvm.child().pid() + ".jfr")).wall());
        }
    }

    @Test
    void theSocketGoesWithTheJvmAndOneThatCannotBeMadeIsRefused() throws Exception {
        Outcome outcome = new Jvm(Jdk.usual(), "Hello").agent("control=.,start=off").run().succeeded();
        assertFalse(Files.exists(outcome.folder().resolve(".sampler-" + outcome.pid())));
        assertEquals(List.of(), Streams.recordingsIn(outcome.folder()));

        outcome = new Jvm(Jdk.usual(), "Hello").agent("control=absent").run();
        assertEquals(1, outcome.status());
        assertOneAgentLine(outcome, "control=absent", "control=off");
    }

    @Test
    void fiveHundredStartsAndStopsLeaveNothingBehind() throws Exception {
        // The JVM itself must not grow, so it has no compiler, and its whole heap is touched at the start.
        try (RunningJvm jvm =
                new RunningJvm(new Jvm(Jdk.usual(), "WaitsUntilEof", "computeAndSleep", "park").agent("start=off")
                .flags("-Xint", "-XX:+UseSerialGC", "-Xms8m", "-Xmx8m", "-XX:+AlwaysPreTouch"))) {
            Path process = Path.of("/proc/" + jvm.child().pid());
            cycle(jvm, 100);
            List<Long> held = resources(jvm);
            // malloc takes more pages now and then, but a leak shows in every round.
            long leastGrowth = Long.MAX_VALUE;
            for (int round = 0; round < 4; round++) {
                long kilobytes = kilobytes(process);
                cycle(jvm, 100);
                leastGrowth = Math.min(leastGrowth, kilobytes(process) - kilobytes);
            }

            assertEquals(held, resources(jvm));
            assertTrue(leastGrowth < 100, "a kilobyte or more leaks each time");
            assertEquals("", Files.readString(process.resolve("timers")));
            assertEquals(List.of(), jvm.child().finish().succeeded().agentLines());
        }
    }

    private static void cycle(RunningJvm jvm, int times) throws Exception {
        for (int i = 0; i < times; i++) {
            jvm.tool("start", "interval=1ms,wait=1ms,ring=on,file=" + jvm.file("a.jfr") + ",stream="
                    + jvm.file("live"));
            jvm.tool("stop");
        }
    }

    /** Descriptors, threads, and mappings of perf events. */
    private static List<Long> resources(RunningJvm jvm) throws Exception {
        long pid = jvm.child().pid();
        // The recording's threads end a moment after the reply to `stop`.
        jvm.child().await("the agent's threads to end",
                () -> ResourceUsage.threadsNamed(pid, "sampler-(?!control|private|shared).*").isEmpty());
        ResourceUsage held = ResourceUsage.of(pid);
        return List.of(held.descriptors(), (long) ResourceUsage.threadsNamed(pid, ".*").size(), held.perfEvents());
    }

    private static long kilobytes(Path process) throws Exception {
        return Long.parseLong(Files.readString(process.resolve("status"))
                .replaceAll("(?s).*RssAnon:\\s*(\\d+).*", "$1"));
    }

    private static RunningJvm bare(Jdk jdk) throws Exception {
        return new RunningJvm(new Jvm(jdk, "WaitsUntilEof", "computeAndPoll"));
    }

    private static String load(Jdk jdk, RunningJvm jvm, String options) throws Exception {
        return Child.run(jdk.program("jcmd"), jvm.child().pid(), "JVMTI.agent_load", Project.AGENT, options).out();
    }

    private static void assertSamplesWholly(RunningJvm jvm) throws Exception {
        jvm.awaitMore("sampledTime", 200_000_000);
        Samples work = jvm.finish().recording().wall().onThread("computeAndPoll");
        Checks.assertShare(0.99, work, sample -> sample.stack().holds("Waits$TimedThread.run")
                && sample.stack().isNamed());
        assertTrue(work.holding("Native.pollInterrupted").nanos() > 20_000_000, work::toString);
    }
}
