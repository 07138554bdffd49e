package tests.agent.unwind;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static tests.support.Checks.assertAll;
import static tests.support.Checks.assertEnough;
import static tests.support.Checks.assertNone;
import static tests.support.Checks.assertPossible;
import static tests.support.Checks.assertShare;
import static tests.support.Checks.assertWhole;

import harness.Jdk;
import harness.Project;
import harness.Run;
import harness.Samples;
import harness.Workload;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tests.support.Cases;
import tests.support.OnEveryJdk;

/** Stacks reach their root, with Java and native frames in their true order. */
class MixedStackTest {
    static Stream<Arguments> hardToWalk() {
        return Cases.combinations(Jdk.all(), Workload.HARD_TO_WALK);
    }

    @OnEveryJdk
    void aRoundTripShowsJavaThenCThenJavaThenC(Jdk jdk) throws Exception {
        Samples trips = Cases.split(jdk).work().holding("Split.calledBack").endingIn("burn_inner");

        assertAll(trips, sample -> sample.stack().holdsInOrder(Workload.ROOT, "Split.roundTrip", "Native.upcall",
                "Java_Native_upcall", "call_back", "Split.calledBack", "burn_inner"));
    }

    @OnEveryJdk
    void aLibraryWithoutFramePointersLosesNoFrame(Jdk jdk) throws Exception {
        Samples burning = Cases.split(jdk).work().endingIn("burn_inner");

        assertAll(burning,
                sample -> sample.stack().holdsChain("Native.burn", "Java_Native_burn", "burn_outer", "burn_inner"));
    }

    @OnEveryJdk
    void aSystemCallIsChargedToTheJavaCodeThatMadeIt(Jdk jdk) throws Exception {
        Samples calls = Cases.profile(jdk, Workload.KERNEL, "posix").work().holding("Kernel.call");

        assertShare(0.9, calls, sample -> sample.stack().holdsInOrder("Kernel.call",
                "java.io.FileInputStream.readBytes") && sample.stack().leaf().library().startsWith("libc."));
    }

    @ParameterizedTest
    @MethodSource("hardToWalk")
    void nearlyAllStacksOfRealCodeAreWhole(Jdk jdk, Workload workload) throws Exception {
        assertWhole(Cases.profile(jdk, workload, "auto"));
    }

    @ParameterizedTest
    @MethodSource("hardToWalk")
    void everyCallInRealCodeIsOneThatTheBytecodeMakes(Jdk jdk, Workload workload) throws Exception {
        assertPossible(jdk, Cases.profile(jdk, workload, "auto"),
                Project.JARS.resolve("h2.jar"), Project.JARS.resolve("sqlite-jdbc.jar"));
    }

    @ParameterizedTest
    @MethodSource("hardToWalk")
    void aStackThatIsCutShortSaysWhy(Jdk jdk, Workload workload) throws Exception {
        Run run = Cases.profile(jdk, workload, "auto");

        assertEnough(run.work());
        assertNone(run.samples().where(sample -> sample.stack().truncated() && !sample.stack().isMarked()));
        assertEquals(0, run.recording().health("truncated"));
    }
}
