package tests.agent.output;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertAll;
import static tests.support.Checks.assertContains;
import static tests.support.Checks.assertEnough;

import harness.Jdk;
import harness.Jvm;
import harness.Recording;
import harness.RunningJvm;
import harness.Sample;
import harness.Samples;
import harness.Tool;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tests.support.OnEveryJdk;
import tests.support.Streams;

/** The newest samples, kept in memory. */
class RingTest {
    @Test
    void aDumpHoldsJustTheNewestSamplesAndSamplingGoesOn() throws Exception {
        try (RunningJvm jvm = Streams.busy(Jdk.usual(), "ring=100,java=2ms,native=off,flush=20ms,file=" + Jvm.FILE)) {
            jvm.awaitMore("samples", 300);
            long before = jvm.status("samples");
            List<String> dumped = inOrder(jvm.dump().samples());
            long after = jvm.status("samples");
            jvm.awaitMore("samples", 50);
            // The same run of samples can come more than once, so the last that ends early enough counts.
            List<String> untilAfter = inOrder(jvm.finish().samples()).subList(0, (int) after);
            int end = Collections.lastIndexOfSubList(untilAfter, dumped) + dumped.size();

            assertEquals(100, dumped.size());
            assertTrue(before <= end && end <= after, () -> end + " is not from " + before + " to " + after);
        }
    }

    @ParameterizedTest
    @CsvSource({"1h,500ms", "500ms,1h"})
    void theShorterOfTheRingAndLastSaysHowFarBackADumpGoes(String ring, String last) throws Exception {
        try (RunningJvm jvm = Streams.busy(Jdk.usual(), "wait=10ms,ring=" + ring)) {
            jvm.awaitMore("elapsed", 1_500_000_000);
            Recording dump = jvm.dump("--last", last);

            assertEquals(500e6, dump.blocked().onThread("park").nanos(), 50e6);
            assertEquals(dump.samples().nanos(), dump.health("sampledTime"));
            jvm.child().finish().succeeded();
            assertEquals(List.of(), Streams.recordingsIn(jvm.child().folder()));
        }
    }

    @OnEveryJdk
    void classesThatHaveBeenUnloadedKeepTheirNames(Jdk jdk) throws Exception {
        try (RunningJvm jvm = new RunningJvm(new Jvm(jdk, "RunThenWait", "Unloading").agent("ring=on,interval=4ms"))) {
            Samples hosted = jvm.dump().samples().holding("Burn.repeat");

            assertTrue(jvm.child().finish().succeeded().number("unloaded") >= 4);
            assertEnough(hosted.holding("Unloading$Guest.run"));
            assertAll(hosted, sample -> sample.stack().isNamed());
        }
    }

    @Test
    void aRingThatOutgrowsItsMemoryDropsTheOldestAndSaysSo() throws Exception {
        try (RunningJvm jvm = new RunningJvm(new Jvm(Jdk.usual(), "RunThenWait", "RandomStacks", 4, 400).onCpuClock()
                .agent("ring=1h,interval=1ms,memory=8mb,depth=512"))) {
            jvm.child().await("the warning", () -> jvm.child().errors().contains("raise the memory option"));
            Recording dump = jvm.dump();

            assertTrue(jvm.status("memory") <= 8 << 20);
            assertTrue(dump.wall().count() < jvm.status("samples"));
            assertAll(dump.samples().holding("RandomStacks.turn"), sample -> sample.stack().isNamed());
            assertContains(jvm.tool("status").out(), "the ring has room for only");
            jvm.child().finish().succeeded();
        }
    }

    @Test
    void withoutARingADumpNamesTheOption() throws Exception {
        try (RunningJvm jvm = Streams.busy(Jdk.usual(), "file=off")) {
            assertContains(Tool.run("dump", jvm.child().pid()).err(), "ring=on");
            jvm.child().finish().succeeded();
        }
    }

    private static List<String> inOrder(Samples samples) {
        return samples.list().stream().map(RingTest::text).toList();
    }

    private static String text(Sample sample) {
        return sample.threadName() + sample.weight() + sample.stack();
    }
}
