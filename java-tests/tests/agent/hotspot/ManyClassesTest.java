package tests.agent.hotspot;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tests.support.Checks.assertAll;
import static tests.support.Checks.assertShare;

import harness.Frame;
import harness.Jdk;
import harness.Jvm;
import harness.Run;
import harness.Sample;
import harness.Samples;
import java.util.List;
import java.util.Optional;
import tests.support.OnEveryJdk;

/** Frames of classes that are loaded after the agent has stopped creating jmethodIDs. */
class ManyClassesTest {
    private static final int GUESTS = 20;

    @OnEveryJdk
    void framesOfLateClassesHaveNamesAndLines(Jdk jdk) throws Exception {
        List<Integer> heavy = JavaFrameTest.linesOf("heavy");
        List<Integer> loop = JavaFrameTest.linesOf("loop");
        List<Integer> caller = JavaFrameTest.linesOf("caller");
        Samples samples = manyClasses(jdk).samples().holding("Lines.heavy");

        assertAll(samples, sample -> sample.stack().holdsChain("Lines.caller", "Lines.loop", "Lines.heavy")
                && caller.contains(line(sample, "Lines.caller")) && loop.contains(line(sample, "Lines.loop")));
        // A method that is being entered has no bytecode index yet.
        assertShare(0.9, samples, sample -> heavy.contains(line(sample, "Lines.heavy")));
    }

    @OnEveryJdk
    void aClassThatTakesThePlaceOfAnUnloadedOneHasItsOwnName(Jdk jdk) throws Exception {
        Run run = manyClasses(jdk);
        Samples guests = run.samples().where(sample -> sample.threadName().startsWith("ManyClasses$Guest"));

        assertTrue(run.number("unloaded") >= GUESTS / 2, run.outcome()::toString);
        assertAll(guests, sample -> guest(sample).map(frame -> frame.owner().getName().equals(sample.threadName()))
                .orElse(true));
        assertShare(0.8, guests, sample -> guest(sample).isPresent());
    }

    /**
     * The classes' jmethodIDs would take 4 MB. The figure covers the whole process, so the optimising compiler is
     * turned off.
     */
    @OnEveryJdk
    void classesThatAreThrownAwayLeaveNothingBehindInTheEnd(Jdk jdk) throws Exception {
        assumeTrue(jdk.version() > 8, "JDK 8 stops after a few thousand ids, and needs no test with so many classes");
        Run run = manyClasses(jdk, "-XX:TieredStopAtLevel=1");

        assertTrue(run.number("growth") < 1_000_000, run.outcome()::toString);
    }

    private static Run manyClasses(Jdk jdk, String... flags) throws Exception {
        return new Jvm(jdk, "ManyClasses", 500, GUESTS).flags("-XX:+UseSerialGC").flags(flags)
                .flags("-DthrowAway=" + (jdk.version() > 8)).sampled("interval=1ms,flush=1m").recordOnce();
    }

    private static Optional<Frame> guest(Sample sample) {
        return sample.stack().frames().stream().filter(frame -> frame.name().startsWith("ManyClasses$Guest")).findAny();
    }

    private static int line(Sample sample, String method) {
        return sample.stack().find(method).orElseThrow().line();
    }
}
