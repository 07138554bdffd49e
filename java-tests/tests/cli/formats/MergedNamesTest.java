package tests.cli.formats;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import harness.Jdk;
import harness.Jvm;
import harness.Recording;
import harness.RunningJvm;
import harness.Tool;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tests.support.OnEveryJdk;
import tests.support.Streams;

/** The names that the tool gives to generated classes, and to the frames of the agent's threads. */
class MergedNamesTest {
    @OnEveryJdk
    void generatedClassesOfTwoJvmsMergeButTwoLambdasStayApart(Jdk jdk) throws Exception {
        Path first = new Jvm(jdk, "Generated").sampled("interval=1ms").record().file();
        Path second = new Jvm(jdk, "Generated", "others first").sampled("interval=1ms").record().file();

        Map<String, Long> merged = Tool.collapse(first, second.toString(), "--unit", "ns");

        assertNotEquals(callersOfWork(Tool.collapse(first)), callersOfWork(Tool.collapse(second)));
        Set<String> callers = callersOfWork(merged);
        assertEquals(2, callers.stream().filter(name -> name.startsWith("Generated.lambda$main$")).count());
        assertTrue(callers.contains("Generated$$Lambda.run"), callers::toString);
        assertEquals(1, callers.stream().filter(name -> name.endsWith(".$Proxy.run")).count(), callers::toString);
        assertTrue(callers.stream().filter(name -> !name.contains(".so"))
                .noneMatch(name -> name.matches(".*(0x|\\d\\.)[^.]*\\.?[^.]*")), callers::toString);
        assertEquals(Recording.read(first).samples().nanos() + Recording.read(second).samples().nanos(),
                Tool.total(merged, ""));
    }

    private static Set<String> callersOfWork(Map<String, Long> stacks) {
        Set<String> callers = new TreeSet<>();
        stacks.keySet().stream().filter(stack -> stack.contains(";Generated.work;"))
                .flatMap(stack -> Stream.of(stack.substring(0, stack.indexOf(";Generated.work;")).split(";")))
                .forEach(callers::add);
        return callers;
    }

    @Test
    void everyFrameOfTheAgentsThreadsSaysWhoseItIs() throws Exception {
        try (RunningJvm jvm = Streams.busy(Jdk.usual(), "interval=1ms,wait=1ms,flush=10ms,file=" + Jvm.FILE)) {
            jvm.child().await("samples of the agent's threads", () -> agentStacks(jvm.file(Jvm.FILE)).size() >= 5);
            Path file = jvm.finish().file();

            for (String stack : agentStacks(file)) {
                assertTrue(Stream.of(stack.split(";")).allMatch(frame -> frame.matches("sampler::.*|\\[.*")), stack);
            }
            assertEquals(0, Tool.total(Tool.collapse(file, "--thread", "computeAndPoll"), "sampler::libc"));
        }
    }

    /** The whole stacks of two threads that run no Java code, from when they enter the agent until they leave it. */
    private static List<String> agentStacks(Path file) throws Exception {
        return Tool.collapse(file, "--thread", "sampler-writer", "--thread", "sampler-poller").keySet().stream()
                .filter(stack -> stack.contains("sampler::") && !stack.contains("[incomplete")).toList();
    }
}
