package tests.agent.unwind;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertAll;
import static tests.support.Checks.assertEnough;
import static tests.support.Checks.assertNone;
import static tests.support.Checks.assertPossible;
import static tests.support.Checks.assertWhole;

import harness.Bytecode;
import harness.Collector;
import harness.Frame;
import harness.Jdk;
import harness.Jvm;
import harness.Run;
import harness.Samples;
import harness.Stack;
import harness.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tests.support.OnEveryJdk;

/** A stack that reaches its root has the right frames: for every kind of call, under every collector and compiler. */
class CallChainTest {
    private static final List<String> COMPILERS =
            List.of("-XX:+TieredCompilation", "-XX:-TieredCompilation", "-XX:TieredStopAtLevel=1", "-Xint");

    /**
     * Calls that no class file shows. Each of these frames can be reached in just one way, given as a pattern for its
     * callers.
     */
    private static final Map<String, String> ONLY_UNDER = Map.of(
            "Chains.reflectedTarget", ".*;Chains.reflect;java.lang.reflect.Method.invoke;.*",
            "Chains.handledFirst", ".*;Chains.(invokeHandles|deoptimise)(;java.lang.invoke.[^;]*)+",
            "Chains.handledSecond", ".*;Chains.(invokeHandles|deoptimise)(;java.lang.invoke.[^;]*)+",
            "Chains.calledBack", ".*;Java_Native_upcall;call_back;.*;Chains\\$\\$Lambda[^;]*",
            "Chains.bottom", ".*;Chains.recurse(;Chains.ping;Chains.pong){20};Chains.ping",
            "Java_Native_upcall", ".*;Chains.crossJni;Native.upcall",
            "Java_Native_burn", ".*;Chains.calledBack;Native.burn",
            "burn_inner", ".*;Java_Native_burn;burn_outer");

    record Setup(Jdk jdk, Collector collector, String compiler) {
        Run run() throws Exception {
            return collector.in(new Jvm(jdk, "Chains", 1)).onCpuClock().sampled("interval=250us")
                    .flags(compiler, "-XX:-OmitStackTraceInFastThrow").recordOnce();
        }

        @Override
        public String toString() {
            return jdk + ", " + collector + ", " + compiler;
        }
    }

    /** Each JDK runs with each of its collectors. The compilers rotate, so that the next JDK gets other pairs. */
    static List<Setup> setups() throws Exception {
        List<Setup> setups = new ArrayList<>();
        for (Jdk jdk : Jdk.all()) {
            int turn = jdk.version() / 3;
            for (Collector collector : Collector.of(jdk)) {
                setups.add(new Setup(jdk, collector, COMPILERS.get(turn++ % COMPILERS.size())));
            }
        }
        return setups;
    }

    @ParameterizedTest
    @MethodSource("setups")
    void everyCallIsOneThatTheBytecodeMakes(Setup setup) throws Exception {
        assertPossible(setup.jdk(), setup.run());
    }

    @ParameterizedTest
    @MethodSource("setups")
    void callsThroughReflectionHandlesAndJniHaveTheirTrueCallers(Setup setup) throws Exception {
        Samples rooted = setup.run().work().holding(Workload.ROOT);

        assertAll(rooted, sample -> hasTrueCallers(sample.stack()));
        assertEnough(rooted.where(sample -> ONLY_UNDER.keySet().stream().anyMatch(sample.stack()::holds)));
    }

    @ParameterizedTest
    @MethodSource("setups")
    void allButOneStackInTenThousandAreWholeAndTheRestSaySo(Setup setup) throws Exception {
        Run run = setup.run();

        assertWhole(run);
        assertNone(run.work().holding("java.lang.Thread.run").where(sample -> sample.stack().truncated()));
    }

    /** C1's stub that finds an exception handler overwrites its own return address. */
    @OnEveryJdk
    void stacksAreWholeWhileAnExceptionFindsItsHandler(Jdk jdk) throws Exception {
        Run run = new Jvm(jdk, "Throws", 0.5).onCpuClock().sampled("interval=250us")
                .flags("-XX:TieredStopAtLevel=1").record();

        assertWhole(run);
        assertPossible(jdk, run);
        assertEnough(run.work().where(sample -> sample.stack().leaf().name().contains("handle_exception")));
    }

    @Test
    void theCheckNoticesAFrameThatIsLeftOut() throws Exception {
        Setup setup = setups().get(0);
        Samples samples = setup.run().work();
        Bytecode bytecode = Bytecode.of(setup.jdk(), samples);
        Stack stack = samples.holding("Chains.bottom").list().get(0).stack();

        for (String name : List.of("Chains.recurse", "Chains.ping", "Chains.pong")) {
            List<Frame> frames = new ArrayList<>(stack.frames());
            frames.remove(stack.names().indexOf(name));
            assertTrue(bytecode.impossibleCall(new Stack(frames, false)).isPresent(), name);
            assertFalse(hasTrueCallers(new Stack(frames, false)), name);
        }
    }

    private static boolean hasTrueCallers(Stack stack) {
        for (int i = 1; i < stack.frames().size(); i++) {
            String name = stack.frames().get(i).name();
            if (ONLY_UNDER.containsKey(name)) {
                if (!new Stack(stack.frames().subList(0, i), false).toString().matches(ONLY_UNDER.get(name))) {
                    return false;
                }
            } else if (name.matches("Chains\\.(?!step).*") && Bytecode.isGenerated(stack.frames().get(i - 1))) {
                return false;
            }
        }
        return true;
    }
}
