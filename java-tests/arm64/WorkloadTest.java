package arm64;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tests.support.Checks.assertEnough;
import static tests.support.Checks.assertNone;
import static tests.support.Checks.assertPossible;
import static tests.support.Checks.assertSharesMatch;

import harness.Jdk;
import harness.Project;
import harness.Run;
import harness.Samples;
import harness.Workload;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tests.support.Cases;
import tests.support.OnEveryJdk;

/**
 * Runs the workloads for long enough that an emulated JVM reaches C2's code, and until there are enough samples to
 * tell one in a thousand. Only `./build.sh arm64-system` selects this package.
 */
class WorkloadTest {
    private static final int SECONDS = 6;
    private static final int FEWEST_SAMPLES = 5000;
    private static final String OPTIONS = "interval=1ms,thread=work";

    static Stream<Arguments> hardToWalk() {
        return Cases.combinations(Jdk.all(), Workload.HARD_TO_WALK);
    }

    @ParameterizedTest
    @MethodSource("hardToWalk")
    void atMostOneStackInAThousandIsNotWhole(Jdk jdk, Workload workload) throws Exception {
        assumeTrue(workload.runsOn(jdk), "Debian's JDBC drivers need Java 11");
        assertWhole(jdk, workload);
    }

    @OnEveryJdk
    void stacksAreWholeWhereTheJvmSignsReturnAddresses(Jdk jdk) throws Exception {
        assumeTrue(jdk.version() >= 21, "UseBranchProtection needs Java 21");
        assertWhole(jdk, Workload.STUBS, "-XX:UseBranchProtection=pac-ret");
    }

    @OnEveryJdk
    void sharesMatchTheProgramsOwnClock(Jdk jdk) throws Exception {
        Run run = Workload.SPLIT.on(jdk, SECONDS / 2.0).sampled(OPTIONS).record();

        System.out.println(jdk + ", " + run.work().count() + " samples: " + Workload.SPLIT.shares(run));
        assertSharesMatch(Workload.SPLIT, run);
    }

    private static void assertWhole(Jdk jdk, Workload workload, String... flags) throws Exception {
        long all = 0;
        long flawed = 0;
        StringBuilder stacks = new StringBuilder();
        while (all < FEWEST_SAMPLES) {
            Run run = workload.on(jdk, SECONDS).flags(flags).sampled(OPTIONS).record();
            assertEnough(run.work());
            assertNone(Workload.brokenWithoutMarker(run));
            assertPossible(jdk, run, Project.JARS.resolve("h2.jar"), Project.JARS.resolve("sqlite-jdbc.jar"));
            Samples notWhole = run.work()
                    .where(sample -> sample.stack().isMarked() || sample.stack().holds("[missing native frames]"));
            all += run.work().count();
            flawed += notWhole.count();
            stacks.append(notWhole);
        }
        String result = jdk + ", " + workload + " " + List.of(flags) + ": " + flawed + " of " + all + " not whole";
        System.out.println(result);
        assertTrue(flawed * 1000 <= all, () -> result + ": " + stacks);
    }
}
