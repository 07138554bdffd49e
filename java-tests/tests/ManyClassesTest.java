package tests;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tests.Checks.assertAll;
import static tests.Checks.assertShare;

import harness.Frame;
import harness.Jdk;
import harness.Jvm;
import harness.Run;
import harness.Sample;
import harness.Samples;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** On JDK 8, the methods of classes that come after the agent has stopped making jmethodIDs. */
class ManyClassesTest {
    private static final int GUESTS = 20;

    @Test
    void theirFramesHaveNamesAndLines() throws Exception {
        List<Integer> heavy = JavaFrameTest.linesOf("heavy");
        List<Integer> loop = JavaFrameTest.linesOf("loop");
        List<Integer> caller = JavaFrameTest.linesOf("caller");
        Samples samples = hoard().samples().holding("Lines.heavy");

        assertAll(samples, sample -> sample.stack().holdsChain("Lines.caller", "Lines.loop", "Lines.heavy")
                && caller.contains(line(sample, "Lines.caller")) && loop.contains(line(sample, "Lines.loop")));
        // A method that is being entered has no bytecode index yet.
        assertShare(0.9, samples, sample -> heavy.contains(line(sample, "Lines.heavy")));
    }

    @Test
    void aClassThatTakesThePlaceOfAnUnloadedOneHasItsOwnName() throws Exception {
        Run run = hoard();
        Samples guests = run.samples().where(sample -> sample.threadName().startsWith("Hoard$Guest"));

        assertTrue(run.number("unloaded") >= GUESTS / 2, run.outcome()::toString);
        assertAll(guests, sample -> guest(sample).map(frame -> frame.owner().getName().equals(sample.threadName()))
                .orElse(true));
        assertShare(0.8, guests, sample -> guest(sample).isPresent());
    }

    private static Run hoard() throws Exception {
        Optional<Jdk> jdk = Jdk.all().stream().filter(each -> each.version() == 8).findAny();
        assumeTrue(jdk.isPresent(), "only JDK 8 has its jmethodIDs rationed");
        return new Jvm(jdk.get(), "Hoard", 500, GUESTS).flags("-XX:+UseSerialGC").sampled("interval=1ms,flush=1m")
                .recordOnce();
    }

    private static Optional<Frame> guest(Sample sample) {
        return sample.stack().frames().stream().filter(frame -> frame.name().startsWith("Hoard$Guest")).findAny();
    }

    private static int line(Sample sample, String method) {
        return sample.stack().find(method).orElseThrow().line();
    }
}
