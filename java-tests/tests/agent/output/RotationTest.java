package tests.agent.output;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static tests.support.Checks.assertAll;
import static tests.support.Checks.assertContains;
import static tests.support.Streams.contents;
import static tests.support.Streams.readEach;
import static tests.support.Streams.recordingsIn;

import harness.Jdk;
import harness.Jvm;
import harness.Project;
import harness.RunningJvm;
import harness.Samples;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tests.support.Streams;

/** The options rotate and keep. */
class RotationTest {
    @ParameterizedTest
    @ValueSource(strings = {"rotate=200ms", "rotate=64kb,flush=400ms"})
    void rotationLosesAndDoublesNothingAndEachFileStandsAlone(String rotation) throws Exception {
        try (RunningJvm jvm = Streams.busy(Jdk.usual(), "interval=1ms,wait=5ms,stream=live,file=app.jfr," + rotation)) {
            jvm.child().await("four files", () -> Files.exists(jvm.file("app-3.jfr")));
            jvm.child().finish().succeeded();
            Samples rotated = readEach(recordingsIn(jvm.child().folder()));

            assertEquals(contents(readEach(recordingsIn(jvm.file("live")))), contents(rotated));
            assertAll(rotated.onThread("computeAndPoll"), sample -> sample.stack().isNamed());
        }
    }

    @Test
    void keepLeavesTheNewestFilesAndNoOneElses() throws Exception {
        Path folder = Project.newFolder();
        Files.writeString(folder.resolve("r-other.jfr"), "not ours");
        try (RunningJvm jvm = new RunningJvm(new Jvm(Jdk.usual(), "WaitsUntilEof").in(folder)
                .agent("file=r-%n.jfr,rotate=20ms,keep=3"))) {
            jvm.awaitMore("elapsed", 500_000_000);
            String last = jvm.child().finish().succeeded().agentLines().get(1);
            int number = Integer.parseInt(last.replaceAll(".*r-(\\d+)\\.jfr", "$1"));

            assertContains(last, "wrote");
            assertFalse(Files.exists(folder.resolve("r-0.jfr")));
            assertEquals(List.of("r-" + (number - 2) + ".jfr", "r-" + (number - 1) + ".jfr", "r-" + number + ".jfr",
                    "r-other.jfr").stream().sorted().map(folder::resolve).toList(), recordingsIn(folder));
        }
    }

    @Test
    void afterARestartTheNumbersGoOnAndTheEarlierFilesCountTowardsKeep() throws Exception {
        Path folder = Project.newFolder();
        for (String name : List.of("r-0.jfr", "r-9.jfr", "r-10.jfr", "r-011.jfr", "r-12.jfr.gz")) {
            Files.writeString(folder.resolve(name), "earlier");
        }
        new Jvm(Jdk.usual(), "Hello").in(folder).agent("file=r.jfr,rotate=1h,keep=2").run().succeeded();

        assertEquals(List.of(folder.resolve("r-011.jfr"), folder.resolve("r-10.jfr"), folder.resolve("r-11.jfr")),
                recordingsIn(folder));
        assertEquals("earlier", Files.readString(folder.resolve("r-10.jfr")));
    }
}
