package tests.agent.unwind;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertEnough;
import static tests.support.Checks.assertPossible;
import static tests.support.Checks.assertRarelyIncomplete;

import harness.Collector;
import harness.Frame;
import harness.Jdk;
import harness.OracleCase;
import harness.OracleCase.Load;
import harness.OracleCase.Tier;
import harness.OracleCheck;
import harness.ProgramGenerator;
import harness.Recording;
import harness.Run;
import harness.Sample;
import harness.Samples;
import harness.Stack;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Generated programs, whose call trees and shares are known. The benchmark `oracle` runs many more. */
class OracleTest {
    private static final double MOST_SHARE_ERROR = 0.02;
    private static final Map<OracleCase, FutureTask<Run>> RUNS = new ConcurrentHashMap<>();

    /** Each JDK runs with its usual compilers, and once more in a way that differs from the next JDK's. */
    static List<OracleCase> cases() throws Exception {
        List<OracleCase> cases = new ArrayList<>();
        for (Jdk jdk : Jdk.all()) {
            List<Collector> collectors = Collector.of(jdk);
            Collector other = collectors.get(jdk.version() % collectors.size());
            cases.add(new OracleCase(1 + jdk.version() % 2, jdk, Collector.G1, Tier.TIERED, false, Load.QUIET));
            OracleCase second = switch (jdk.version()) {
                case 8 -> new OracleCase(3, jdk, other, Tier.INTERPRETER, false, Load.QUIET);
                case 11 -> new OracleCase(3, jdk, other, Tier.C1, true, Load.QUIET);
                case 17 -> new OracleCase(3, jdk, other, Tier.C2, false, Load.OVERLOADED_WITHOUT_PERF);
                case 21 -> new OracleCase(3, jdk, other, Tier.TIERED, true, Load.OVERLOADED);
                default -> new OracleCase(3, jdk, other, Tier.TIERED, true, Load.QUIET);
            };
            cases.add(second);
        }
        return cases;
    }

    @ParameterizedTest
    @MethodSource("cases")
    void everyFrameIsOnAPathThatTheProgramTakes(OracleCase what) throws Exception {
        OracleCheck check = check(what);

        assertEnough(check.measured());
        assertEquals(0, check.impossible().count(), check::describeImpossible);
        assertPossible(what.jdk(), run(what), what.program().folder());
    }

    @ParameterizedTest
    @MethodSource("cases")
    void allButOneStackInTenThousandAreWhole(OracleCase what) throws Exception {
        assertRarelyIncomplete(run(what).work(), check(what).incomplete());
    }

    @ParameterizedTest
    @MethodSource("cases")
    void everyShareIsWithinTwoPointsBeyondChance(OracleCase what) throws Exception {
        OracleCheck check = check(what);
        OracleCheck.Share worst = check.shares().get(0);

        assertTrue(worst.errorBeyondChance() <= MOST_SHARE_ERROR, worst::toString);
        if (!what.isAttached()) assertEquals(0, check.shareWithoutPosition());
    }

    @Test
    void aSeedAlwaysGivesTheSameProgram() {
        assertEquals(ProgramGenerator.generate(1).source(), ProgramGenerator.generate(1).source());
        assertNotEquals(ProgramGenerator.generate(1).root().size(), ProgramGenerator.generate(2).root().size());
    }

    @Test
    void theCheckNoticesEachFrameThatIsLeftOutDoubledOrAtAnotherLine() throws Exception {
        OracleCase what = cases().get(0);
        String prefix = what.program().mainClass() + ".m";
        Sample sample = check(what).measured().holding("call_back").list().stream()
                .filter(each -> each.stack().leaf().name().startsWith(prefix)).findFirst().orElseThrow();
        List<Frame> frames = sample.stack().frames();

        assertEquals(0, impossibleIn(what, sample, UnaryOperator.identity()));
        for (int i = 0; i < frames.size() - 1; i++) {
            int at = i;
            Frame frame = frames.get(at);
            if (!frame.name().startsWith(prefix) && !frame.name().equals("call_back") || frame.line() < 0) continue;
            assertEquals(1, impossibleIn(what, sample, list -> splice(list, at)), frame::name);
            if (!frame.isJava()) continue;
            assertEquals(1, impossibleIn(what, sample, list -> splice(list, at, frame, frame)), frame::name);
            Frame moved = new Frame(frame.name(), frame.kind(), 1, 0, frame.owner());
            assertEquals(1, impossibleIn(what, sample, list -> splice(list, at, moved)), frame::name);
        }
    }

    @Test
    void theCheckNoticesTimeThatGoesToTheCallers() throws Exception {
        OracleCase what = cases().get(0);
        List<Sample> cut = run(what).work().list().stream().map(sample -> with(sample,
                frames -> frames.stream().takeWhile(frame -> !frame.name().matches(".*\\.m\\d*")).toList())).toList();

        assertTrue(check(what, cut).shares().get(0).errorBeyondChance() > MOST_SHARE_ERROR);
    }

    private static List<Frame> splice(List<Frame> frames, int at, Frame... replacements) {
        List<Frame> changed = new ArrayList<>(frames);
        changed.remove(at);
        changed.addAll(at, List.of(replacements));
        return changed;
    }

    private static int impossibleIn(OracleCase what, Sample sample, UnaryOperator<List<Frame>> change)
            throws Exception {
        return check(what, List.of(with(sample, change))).impossible().count();
    }

    private static Sample with(Sample sample, UnaryOperator<List<Frame>> change) {
        return new Sample(sample.type(), sample.time(), sample.thread(), null, sample.state(), sample.weight(), 0,
                sample.vmTag(), sample.context(), new Stack(change.apply(sample.stack().frames()), false), false);
    }

    private static OracleCheck check(OracleCase what, List<Sample> samples) throws Exception {
        Recording recording = new Recording(null, new Samples(samples), new Samples(List.of()), List.of());
        return new OracleCheck(what.program(), new Run(run(what).outcome(), recording), true);
    }

    private static OracleCheck check(OracleCase what) throws Exception {
        return new OracleCheck(what.program(), run(what), true);
    }

    /** An overloaded JVM gets an interval for which the agent chooses the same timer as by default. */
    private static Run run(OracleCase what) throws Exception {
        OracleCase.Loader loader = OracleCase.sampler(what.load() == Load.QUIET ? "interval=250us" : "interval=4ms");
        FutureTask<Run> task = RUNS.computeIfAbsent(what, key -> new FutureTask<>(() -> Run.of(what.run(loader, 1))));
        task.run();
        return task.get();
    }
}
