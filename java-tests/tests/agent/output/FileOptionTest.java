package tests.agent.output;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertContains;
import static tests.support.Checks.assertEnough;

import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Project;
import harness.Recording;
import harness.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Where the recording goes. */
class FileOptionTest {
    @Test
    void withNoOptionsTheFileIsNamedAfterThePid() throws Exception {
        Outcome outcome = new Jvm(Jdk.usual(), "Hello").agent("").run().succeeded();

        assertEquals(List.of("sampler-" + outcome.pid() + ".jfr"), recordingsIn(outcome.folder()));
    }

    @Test
    void pidHostAndTimeAreFilledIn() throws Exception {
        String host = Files.readString(Path.of("/proc/sys/kernel/hostname")).trim();

        Outcome outcome = new Jvm(Jdk.usual(), "Hello").agent("file=a_%p_%h_%t.jfr").run().succeeded();

        String names = String.join(" ", recordingsIn(outcome.folder()));
        String start = Pattern.quote("a_" + outcome.pid() + "_" + host + "_");
        assertTrue(names.matches(start + "2\\d{3}[-_T\\d]+Z?\\.jfr"), names);
    }

    @Test
    void offWritesNoFile() throws Exception {
        Outcome outcome = new Jvm(Jdk.usual(), "Hello").agent("file=off").run().succeeded();

        assertEquals(List.of(), recordingsIn(outcome.folder()));
        assertTrue(Files.notExists(outcome.folder().resolve("off")));
    }

    @Test
    void aLongerFileOfThatNameIsReplaced() throws Exception {
        Path folder = Project.newFolder();
        Files.writeString(folder.resolve(Jvm.FILE), "old ".repeat(1 << 20));

        assertEnough(new Jvm(Jdk.usual(), "Burn", 200).sampled("interval=4ms").in(folder).record().samples());
    }

    @Test
    void aNameThatAnotherJvmIsWritingGetsAPidSuffix() throws Exception {
        try (Child first = new Jvm(Jdk.usual(), "WorkUntilEof").sampled("interval=4ms").start()) {
            first.await("some work", () -> first.output().lines().count() > 30);
            Outcome second = new Jvm(Jdk.usual(), "Burn", 200).sampled("interval=4ms").in(first.folder()).run();
            Run firstRun = Run.of(first.finish().succeeded());

            List<String> others = recordingsIn(first.folder()).stream().filter(name -> !name.equals(Jvm.FILE)).toList();
            assertEquals(1, others.size(), second.succeeded()::toString);
            assertContains(others.get(0), String.valueOf(second.pid()));
            assertContains(second.err(), others.get(0));
            assertEnough(Recording.read(first.folder().resolve(others.get(0))).samples().holding("Burn.java"));
            assertEnough(firstRun.work());
            assertEquals(first.pid(), firstRun.recording().first("jdk.JVMInformation").getLong("pid"));
        }
    }

    private static List<String> recordingsIn(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> file.getFileName().toString()).filter(name -> name.contains(".jfr")).toList();
        }
    }
}
