package tests.agent.unwind;

import static tests.support.Checks.assertAll;
import static tests.support.Checks.assertEnough;
import static tests.support.Checks.assertMostTime;
import static tests.support.Checks.assertPossible;
import static tests.support.Checks.assertWhole;

import harness.Jdk;
import harness.Jvm;
import harness.Run;
import harness.Sample;
import harness.Samples;
import harness.Workload;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tests.support.Cases;

/** Calls through the FFM API, down and up, are interleaved as those through JNI are. */
class ForeignCallTest {
    private static final String INTO_C = ";linked_burn;linked_spin";
    private static final List<String> PATHS = List.of(
            "Linked.step;Linked.down" + INTO_C,
            "Linked.step;Linked.critical" + INTO_C,
            "Linked.step;Linked.roundTrip;linked_call_back;Linked.calledBack;Linked.down" + INTO_C);

    static Stream<Arguments> setups() {
        return Cases.combinations(Cases.jdksFrom(22, "FFM calls"), List.of("-Xmixed", "-Xint"));
    }

    @ParameterizedTest
    @MethodSource("setups")
    void javaAndCAlternateInTheirTrueOrder(Jdk jdk, String mode) throws Exception {
        Samples inC = linked(jdk, mode).work().holding(Workload.ROOT).endingIn("linked_spin");

        assertAll(inC, sample -> PATHS.contains(ownFrames(sample)) && !sample.isJavaTime());
        for (String path : PATHS) {
            assertEnough(inC.where(sample -> ownFrames(sample).equals(path)));
        }
    }

    @ParameterizedTest
    @MethodSource("setups")
    void stacksAreWholeAndRightInTheStubsToo(Jdk jdk, String mode) throws Exception {
        Run run = linked(jdk, mode);

        assertWhole(run);
        assertPossible(jdk, run);
        assertAll(run.work().holding(Workload.ROOT),
                sample -> PATHS.stream().anyMatch(path -> path.startsWith(ownFrames(sample))));
    }

    @ParameterizedTest
    @MethodSource("setups")
    void aCallThatBlocksIsBlockedInNative(Jdk jdk, String mode) throws Exception {
        Samples blocked = linked(jdk, mode).blocked().holding("Linked.block");

        assertMostTime(blocked, sample -> sample.type().equals(Sample.IN_NATIVE)
                && ownFrames(sample).equals("Linked.main;Linked.block;linked_block"));
    }

    private static Run linked(Jdk jdk, String mode) throws Exception {
        return new Jvm(jdk, "Linked", 1.5).onCpuClock().flags(mode).sampled("interval=250us").recordOnce();
    }

    private static String ownFrames(Sample sample) {
        return sample.stack().names().stream().filter(name -> name.matches("Linked\\..*|linked_.*"))
                .collect(Collectors.joining(";"));
    }
}
