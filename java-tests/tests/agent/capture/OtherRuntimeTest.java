package tests.agent.capture;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertEnough;

import harness.GoLibrary;
import harness.Jdk;
import harness.Jvm;
import harness.Run;
import harness.RunningJvm;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tests.support.OnEveryJdk;

/** Libraries with fault handlers of their own: see programs/Runtimes.java. */
class OtherRuntimeTest {
    private static final String OPTIONS = "interval=1ms,wait=5ms,flush=100ms";

    private static Jvm using(Jdk jdk, String runtime) throws Exception {
        Jvm jvm = new Jvm(jdk, "Runtimes", runtime)
                .flags("-XX:CompileCommand=quiet", "-XX:CompileCommand=exclude,Runtimes::faultInJvm");
        return runtime.equals("go") ? GoLibrary.addTo(jvm) : jvm;
    }

    @OnEveryJdk
    void goIsLoadedAfterTheAgent(Jdk jdk) throws Exception {
        try (RunningJvm jvm = new RunningJvm(using(jdk, "go").sampled(OPTIONS))) {
            assertEnough(sampleAndFinish(jvm).samples().holding("main.panics"));
        }
    }

    @OnEveryJdk
    void aStrictCrashReporterIsLoadedAfterTheAgent(Jdk jdk) throws Exception {
        try (RunningJvm jvm = new RunningJvm(using(jdk, "reporter").sampled(OPTIONS))) {
            sampleAndFinish(jvm);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"go", "reporter"})
    void goOrACrashReporterIsLoadedBeforeTheAgent(String runtime) throws Exception {
        try (RunningJvm jvm = new RunningJvm(using(Jdk.usual(), runtime))) {
            jvm.tool("start", OPTIONS + ",file=" + jvm.file(Jvm.FILE));
            sampleAndFinish(jvm);
        }
    }

    private static Run sampleAndFinish(RunningJvm jvm) throws Exception {
        jvm.awaitMore("sampledTime", 800_000_000);
        Run run = jvm.finish();
        assertEnough(run.work().holding("Hazards.keepState"));
        assertTrue(run.recording().health("walked(Directly|SteppedOut)") > 0, "AsyncGetCallTrace was not used");
        return run;
    }
}
