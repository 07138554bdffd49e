package tests.agent.unwind;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertEnough;

import harness.Frame;
import harness.Jdk;
import harness.Jvm;
import harness.Run;
import harness.Sample;
import harness.Samples;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import tests.support.OnEveryJdk;

/** The Java frames and bytecode indexes are those that the JVM itself gives, on random paths of calls. */
class JvmtiTest {
    private static final int THREADS = 16;

    @OnEveryJdk
    void aRunningThreadHasTheCallersThatJvmtiSaw(Jdk jdk) throws Exception {
        Run run = jvmtiStacks(jdk);
        Samples computing = run.samples().holding("Burn.java");

        assertEnough(computing);
        for (Sample sample : computing.list()) {
            assertEquals(callersOfArrive(byJvmti(run, sample.threadName(), "running")),
                    callersOfArrive(javaFrames(sample)), sample::threadName);
        }
        Set<String> kinds = computing.list().stream().flatMap(sample -> sample.stack().frames().stream())
                .filter(frame -> frame.name().startsWith("JvmtiStacks.")).map(Frame::kind).collect(Collectors.toSet());
        assertTrue(kinds.containsAll(List.of("Interpreted", "C1 compiled", "JIT compiled", "Inlined")),
                kinds::toString);
    }

    @OnEveryJdk
    void aParkedThreadHasTheStackThatJvmtiSaw(Jdk jdk) throws Exception {
        Run run = jvmtiStacks(jdk);
        Samples parked = run.blocked().holding("JvmtiStacks.arrive")
                .where(sample -> sample.state().equals("STATE_PARKED"));

        assertEquals(THREADS, parked.list().stream().map(Sample::threadName).distinct().count(), parked::toString);
        for (Sample sample : parked.list()) {
            assertEquals(byJvmti(run, sample.threadName(), "parked"), javaFrames(sample), sample::threadName);
        }
    }

    private static Run jvmtiStacks(Jdk jdk) throws Exception {
        return new Jvm(jdk, "JvmtiStacks", THREADS).sampled("interval=1ms,wait=1ms").flags("-Xbatch").recordOnce();
    }

    private static List<String> byJvmti(Run run, String thread, String state) {
        String start = thread + " " + state + " ";
        String line = run.outcome().out().lines().filter(each -> each.startsWith(start)).findFirst().orElseThrow();
        List<String> frames = new ArrayList<>();
        for (String frame : line.substring(start.length()).split(",")) {
            String[] parts = frame.split(" ");
            frames.add(0, describe(parts[0].substring(1, parts[0].length() - 1).replace('/', '.') + "." + parts[1],
                    Integer.parseInt(parts[2])));
        }
        return frames;
    }

    private static List<String> javaFrames(Sample sample) {
        return sample.stack().frames().stream().filter(Frame::isJava)
                .map(frame -> describe(frame.name(), frame.bytecodeIndex())).toList();
    }

    /** Leaves out the number after a hidden class's name, which JVMTI and JFR spell differently. */
    private static String describe(String method, int bytecodeIndex) {
        return method.replaceAll("[.+/](0x\\p{XDigit}+|\\d+)(?=\\.)", "") + "@" + bytecodeIndex;
    }

    private static List<String> callersOfArrive(List<String> frames) {
        return frames.stream().takeWhile(frame -> !frame.startsWith("JvmtiStacks.arrive@")).toList();
    }
}
