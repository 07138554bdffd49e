package tests.agent.base;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertContains;
import static tests.support.Checks.assertOneAgentLine;

import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Project;
import harness.Recording;
import harness.Run;
import harness.Samples;
import harness.SamplingError;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The agent's figures about itself, against measures from outside it. AccuracyTest has those that count samples,
 * AdmissionTest has `threadsSkipped`, and SharedResourcesTest and ThrottlingTest have drops and `thinned`.
 */
class HealthTest {
    /** What the JVM uses before the agent starts, and after the program has printed its figures. */
    private static final double START_AND_EXIT_NANOS = 100e6;

    private static Run ownFigures() throws Exception {
        return new Jvm(Jdk.usual(), "OwnFigures").flags("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
                .environment("LD_PRELOAD", Project.PROGRAMS.resolve("libhandler_clock.so"))
                .sampled("interval=1ms,wait=2ms,flush=50ms").recordOnce();
    }

    @Test
    void theProcessAndTheAgentsThreadsHaveTheTimeThatTheKernelCounted() throws Exception {
        Run run = ownFigures();

        assertEquals(run.number("process_ns"), run.recording().health("processTime"), START_AND_EXIT_NANOS);
        assertEquals(run.number("agent_ns"), run.recording().health("agentTime"), 0.15 * run.number("agent_ns"));
    }

    @Test
    void theHandlersTimeIsCpuTimeAlsoWhenItIsPreempted() throws Exception {
        Run run = new Jvm(Jdk.usual(), "Deep", 2000).overloaded()
                .environment("LD_PRELOAD", Project.PROGRAMS.resolve("libhandler_clock.so"))
                .sampled("interval=200us,quiet").record();

        assertEquals(run.number("handler_ns"), run.recording().health("handlerTime"), 0.15 * run.number("handler_ns"));
    }

    @Test
    void eachPollIsOneWakeUpOfThePoller() throws Exception {
        Run run = ownFigures();
        long polls = run.recording().health("looks");

        // It also wakes to find threads, and does not sleep before a poll that is overdue.
        assertEquals(run.number("poller_sleeps"), polls, 0.2 * polls);
        assertTrue(run.recording().health("looksLate") <= polls);
    }

    @Test
    void theMemoryIsNoLessThanWhatTheAgentAddsToTheProcess() throws Exception {
        Run run = ownFigures();
        long without = new Jvm(Jdk.usual(), "OwnFigures").flags("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1").run()
                .succeeded().number("resident");
        long peak = run.recording().events("sampler.Health").stream().mapToLong(event -> event.getLong("memory"))
                .max().orElseThrow();

        assertTrue(run.number("resident") - without <= peak && peak <= 64 << 20, run.outcome() + " " + peak);
    }

    @Test
    void eventsAreCountedAndTheirCostIsWhatTheSamplesShow() throws Exception {
        Run run = new Jvm(Jdk.usual(), "EventFlood", 2, "allocations").withApi().sampled("interval=1ms,alloc=1kb")
                .record();
        Recording recording = run.recording();
        Samples recordingEvents = run.samples().onThread("work").where(sample -> sample.stack().frames().stream()
                .anyMatch(frame -> frame.library().equals("libsampler.so")));
        long time = recording.health("probeTime|throttleTime");

        assertEquals(recording.events("jdk.ObjectAllocationSample").size()
                + recording.events("jdk.GCPhasePause").size() + recording.events("jdk.GarbageCollection").size(),
                recording.health("events"));
        assertEquals(recordingEvents.nanos(), time, 1e6 * SamplingError.ofCount(recordingEvents.count()),
                recordingEvents::toString);
    }

    @ParameterizedTest
    @ValueSource(strings = {"+105d", "-105d", "+0 x10"})
    void aFakedClockChangesNothing(String fake) throws Exception {
        Instant before = Instant.now();
        Run run = new Jvm(Jdk.usual(), "Cycles", fake.endsWith("x10") ? 10 : 1, "medium", "longRest")
                .through("faketime", "-m", "-f", fake).sampled("wait=10ms").record();
        Instant after = Instant.now();

        assertTrue(run.work().nanos() > 0 && run.blocked().holding("Cycles.longRest").nanos() > 0,
                run.wall()::toString);
        assertTrue(run.wall().onThread("work").nanos() <= Duration.between(before, after).toNanos());
        run.wall().list().forEach(sample -> assertTrue(sample.time().isAfter(before) && sample.time().isBefore(after)));
        double intervals = run.recording().health("processTime") / 10e6;
        assertEquals(intervals, run.samples().nanos() / 10e6, SamplingError.ofCount(intervals));
    }

    @Test
    void aSandboxThatClaimsATickOfOneNanosecondIsNotBelieved() throws Exception {
        Jvm jvm = new Jvm(Jdk.usual(), "Hello").sampled("interval=100us,quiet");
        String warning = jvm.withoutPerf().run().succeeded().agentLines().get(0);
        assertContains(warning, "the kernel's tick of");

        try (Child child = jvm.environment("LD_PRELOAD", Project.PROGRAMS.resolve("libnoperf.so") + ":"
                + Project.PROGRAMS.resolve("libfine_clock.so")).start()) {
            assertOneAgentLine(child.finish().succeeded(), warning);
        }
    }
}
