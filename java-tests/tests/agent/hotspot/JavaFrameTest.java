package tests.agent.hotspot;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertAll;
import static tests.support.Checks.assertNone;
import static tests.support.Checks.assertShare;

import harness.Frame;
import harness.Jdk;
import harness.Jvm;
import harness.Project;
import harness.Run;
import harness.Sample;
import harness.Samples;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tests.support.Cases;
import tests.support.OnEveryJdk;

/** The names, lines, bytecode indexes and kinds of Java frames. */
class JavaFrameTest {
    enum Engine {
        INTERPRETER("-Xint", "Interpreted", "Interpreted", "interpreter"),
        C1("-XX:TieredStopAtLevel=1", "C1 compiled", "Inlined", "c1"),
        C2("-XX:-TieredCompilation", "JIT compiled", "Inlined", "c2");

        final String flag;
        final String callerKind;
        final String calleeKind;
        final String vmTag;

        Engine(String flag, String callerKind, String calleeKind, String vmTag) {
            this.flag = flag;
            this.callerKind = callerKind;
            this.calleeKind = calleeKind;
            this.vmTag = vmTag;
        }
    }

    static Stream<Arguments> engines() {
        return Cases.combinations(Jdk.all(), List.of(Engine.values()));
    }

    @ParameterizedTest
    @MethodSource("engines")
    void timeGoesToTheCodeThatUsedItAndNotToTheNextSafepoint(Jdk jdk, Engine engine) throws Exception {
        // Interpreted, the loop's own bytecodes and the call really take a tenth of the time.
        assertShare(engine == Engine.INTERPRETER ? 0.85 : 0.95, inLoop(jdk, engine),
                sample -> sample.stack().holds("Lines.heavy"));
    }

    @ParameterizedTest
    @MethodSource("engines")
    void eachFrameHasItsLineAndBytecodeIndex(Jdk jdk, Engine engine) throws Exception {
        List<Integer> heavy = linesOf("heavy");
        int loop = linesOf("loop").get(0);
        int caller = linesOf("caller").get(0);
        Samples samples = inLoop(jdk, engine).holding("Lines.heavy");

        assertAll(samples, sample -> frame(sample, "caller").line() == caller
                && frame(sample, "caller").bytecodeIndex() == 3 && frame(sample, "loop").line() == loop);
        // A method that is being entered has no bytecode index yet.
        assertShare(0.9, samples, sample -> heavy.contains(frame(sample, "heavy").line()));
    }

    @ParameterizedTest
    @MethodSource("engines")
    void framesAndTagsSayHowTheCodeRan(Jdk jdk, Engine engine) throws Exception {
        assertShare(0.9, inLoop(jdk, engine).endingIn("Lines.heavy"), sample -> sample.vmTag().equals(engine.vmTag)
                && frame(sample, "loop").kind().equals(engine.callerKind)
                && frame(sample, "heavy").kind().equals(engine.calleeKind));
    }

    @ParameterizedTest
    @MethodSource("engines")
    void aLoopThatWasCompiledWhileItRanKeepsItsCompiledCaller(Jdk jdk, Engine engine) throws Exception {
        Samples loop = new Jvm(jdk, "OnStackReplacement", 300).sampled("interval=4ms")
                .flags(engine.flag, "-Xbatch", "-XX:CompileCommand=quiet",
                        "-XX:CompileCommand=dontinline,OnStackReplacement::*")
                .record().samples().endingIn("OnStackReplacement.loop");

        assertAll(loop, sample -> sample.stack().holds("OnStackReplacement.main"));
        assertShare(0.9, loop, sample -> sample.stack().frames().get(1).kind().equals(engine.callerKind));
    }

    @OnEveryJdk
    void aClassKeepsItsNameAfterItIsUnloaded(Jdk jdk) throws Exception {
        Run run = new Jvm(jdk, "Unloading").sampled("interval=4ms,flush=1m").record();

        assertTrue(run.number("unloaded") >= 4, run.outcome()::toString);
        assertShare(0.9, run.samples().holding("Burn.repeat").lacking("Work.cpuNanos"),
                sample -> sample.stack().holds("Unloading$Guest.run"));
        assertNone(run.samples().holding("[unloaded method]"));
    }

    private static Samples inLoop(Jdk jdk, Engine engine) throws Exception {
        // With -Xbatch the program waits for the compiler, so the machine's load changes nothing.
        return new Jvm(jdk, "Lines", 500).sampled("interval=1ms")
                .flags(engine.flag, "-Xbatch", "-XX:CompileCommand=quiet",
                        "-XX:CompileCommand=inline,Lines::heavy", "-XX:CompileCommand=dontinline,Lines::loop")
                .recordOnce().samples().holding("Lines.caller").holding("Lines.loop");
    }

    private static Frame frame(Sample sample, String method) {
        return sample.stack().find("Lines." + method).orElseThrow();
    }

    static List<Integer> linesOf(String method) throws IOException {
        List<String> source = Files.readAllLines(Project.SOURCE.resolve("java-tests/programs/Lines.java"));
        return IntStream.range(0, source.size()).filter(i -> source.get(i).endsWith("// line of " + method))
                .mapToObj(i -> i + 1).toList();
    }
}
