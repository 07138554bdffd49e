package tests.agent.lifecycle;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tests.support.Checks.assertContains;

import harness.Jdk;
import harness.Jvm;
import harness.RunningJvm;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import tests.support.OnEveryJdk;

/** What the agent leaves alone while it is idle, and at its defaults. */
class IdleTest {
    private static Jvm loggingSafepoints(Jdk jdk) {
        assumeTrue(jdk.version() >= 17, "safepoints are logged in another way before JDK 17");
        return new Jvm(jdk, "WaitsUntilEof", "park").flags("-Xint", "-Xlog:safepoint,redefine+class+load:stdout");
    }

    /**
     * The JVM turns JVMTI's notifications for virtual threads on, in a safepoint, when the first agent gets a JVMTI
     * environment.
     */
    @OnEveryJdk
    void virtualThreadsSendNoNoticesUntilARecordingStarts(Jdk jdk) throws Exception {
        assumeTrue(jdk.version() >= 21, "virtual threads came with JDK 21");
        try (RunningJvm jvm = new RunningJvm(loggingSafepoints(jdk).agent("start=off"))) {
            jvm.tool("status");
            assertFalse(jvm.child().output().contains("SetNotifyJvmtiEventsMode"));
            jvm.tool("start", "ring=on");

            assertContains(jvm.child().output(), "SetNotifyJvmtiEventsMode");
        }
    }

    @OnEveryJdk
    void anIdleAgentLeavesNoSocketBehind(Jdk jdk) throws Exception {
        try (RunningJvm jvm = new RunningJvm(new Jvm(jdk, "WaitsUntilEof", "park").agent("start=off"))) {
            Path socket = Path.of("/tmp/.sampler-" + jvm.child().pid());
            assertTrue(Files.exists(socket));
            jvm.child().finish().succeeded();

            assertTrue(Files.notExists(socket));
        }
    }

    @OnEveryJdk
    void aRecordingAtTheDefaultsNeitherStopsTheWorldNorRewritesAClass(Jdk jdk) throws Exception {
        try (RunningJvm jvm = new RunningJvm(loggingSafepoints(jdk).sampled(""))) {
            jvm.awaitMore("elapsed", 2_500_000_000L);
            jvm.tool("stop");

            assertEquals(List.of(), jvm.child().output().lines()
                    .filter(line -> line.matches(".*(Safepoint \"(?!Cleanup)|redefined).*")).toList());
        }
    }
}
