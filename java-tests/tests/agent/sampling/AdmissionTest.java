package tests.agent.sampling;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tests.support.Checks.assertContains;
import static tests.support.Checks.assertOneAgentLine;

import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Run;
import harness.Sample;
import harness.Samples;
import harness.SamplingError;
import harness.Tool;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** With more threads than the agent has room or timers for, the busy ones are sampled. */
class AdmissionTest {
    @Test
    void busyThreadsTakeThePlacesOfIdleOnesInAFullTable() throws Exception {
        int threads = 2500;
        Run run = new Jvm(Jdk.usual(), "IdleThenBusy", threads).flags("-XX:+UseSerialGC")
                .sampled("memory=8mb,depth=256,wait=10ms,quiet").record();

        assertBusyThreadsSampled(run);
        assertOneAgentLine(run.outcome(), "room for only", "memory");
        Instant late = run.samples().onThread("short").list().stream().map(Sample::time).max(Instant::compareTo)
                .orElseThrow();
        long unseen = threads - run.blocked().list().stream()
                .filter(sample -> sample.time().plusNanos(sample.span()).isAfter(late)).map(Sample::threadName)
                .filter(name -> name.startsWith("idle-")).distinct().count();
        assertTrue(unseen > 100, "the table was not full");
        // Threads of the JVM count too.
        assertEquals(unseen, run.recording().health("threadsSkipped"), 20);
    }

    /** In a namespace of its own, the user has no other processes that hold timers. */
    @Test
    void busyThreadsTakeTheTimersOfIdleOnes() throws Exception {
        assumeTrue(Child.run("unshare", "--map-root-user", "grep", "SigQ:.0/", "/proc/self/status").status() == 0,
                "there are no user namespaces with their own count of signals");
        int threads = 300;
        int timers = 100;
        Run run = new Jvm(Jdk.usual(), "IdleThenBusy", threads).flags("-XX:+UseSerialGC")
                .through("unshare", "--map-root-user", "prlimit", "--sigpending=" + 2 * timers)
                .sampled("control=off,quiet").record();

        assertBusyThreadsSampled(run);
        // The JVM and the agent have some twenty threads of their own, and some timers are kept for new threads.
        assertEquals(threads + 20 - (timers - timers / 16), run.recording().health("threadsSkipped"), 15);
    }

    private static void assertBusyThreadsSampled(Run run) throws Exception {
        double intervals = run.number("short") / 10e6;
        assertEquals(intervals, run.samples().onThread("short").holding("Burn.java").nanos() / 10e6,
                SamplingError.ofCount(intervals));
        assertContains(Tool.run("report", run.file()).succeeded().out(), "Limit", "threads were left out");
        for (String name : List.of("late", "early")) {
            Samples samples = run.samples().onThread(name);
            assertEquals(run.number(name), samples.nanos(), 0.1 * run.number(name), samples::toString);
            assertTrue(samples.share(sample -> sample.stack().holdsChain("IdleThenBusy.work", "Burn.java")) > 0.5,
                    samples::toString);
        }
    }
}
