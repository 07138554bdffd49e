package tests.cli.jfr;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tests.support.Checks.assertContains;

import harness.Child;
import harness.Jdk;
import harness.Outcome;
import harness.Project;
import harness.Recording;
import harness.Tool;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tests.support.MissionControl;
import tests.support.Streams;

/**
 * Recordings of format 1 open whole, and `sampler convert` upgrades them. The agent of commit 383b021 wrote this one,
 * of the program EveryEvent. It has two chunks, and every type of event.
 */
class OldFormatTest {
    private static Path old;
    private static Path upgraded;

    @BeforeAll
    static void convert() throws Exception {
        old = Project.newFolder().resolve("old.jfr");
        upgraded = old.resolveSibling("upgraded.jfr");
        try (InputStream in = new GZIPInputStream(
                Files.newInputStream(Project.SOURCE.resolve("java-tests/recordings/format-1.jfr.gz")))) {
            Files.copy(in, old);
        }
        assertEquals("", Tool.run("convert", old, "-o", upgraded).succeeded().err());
    }

    @Test
    void theToolFindsWhatTheJdksReaderFinds() throws Exception {
        Recording read = Recording.read(old);

        assertEquals(read.wall().nanos(), total("--view", "wall", "--unit", "ns"));
        assertEquals(read.samples().where(sample -> sample.context().tag().equals("order")).nanos(),
                total("--tag", "order", "--unit", "ns"));
        assertEquals(read.events("jdk.ObjectAllocationSample").stream()
                .mapToLong(event -> event.getLong("weight")).sum(), total("--view", "alloc", "--unit", "bytes"));
        assertEquals(Stream.concat(read.events("jdk.ThreadPark").stream(), read.events("jdk.JavaMonitorEnter").stream())
                .mapToLong(event -> event.getLong("duration")).sum(), total("--view", "lock", "--unit", "ns"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"report", "report --view wall", "report --view live", "report --view lock", "counters",
        "calls", "report --tag order --slower-than 10ms"})
    void theToolShowsTheSameForTheUpgradedFile(String command) throws Exception {
        assertEquals(show(command, old), show(command, upgraded));
    }

    @Test
    void missionControlReadsEveryEventOfTheUpgradedFile() throws Exception {
        Recording before = Recording.read(old);
        Recording after = Recording.read(upgraded);

        List<String> events = MissionControl.assertReadsAll(upgraded);

        assertEquals(before.wall().count() + before.otherEvents().size(), events.size());
        assertEquals(Streams.contents(before.wall()), Streams.contents(after.wall()));
        assertEquals(before.wall().list().stream().map(sample -> sample.context()).toList(),
                after.wall().list().stream().map(sample -> sample.context()).toList());
        assertEquals(2, after.settings().getInt("formatVersion"));
        String text = String.join("\n", events);
        assertContains(text, " java.lang.Thread.run in java.lang;", " shop.orders events counter",
                " stripped.libstripped.so+0x");
        assertFalse(text.contains("libstripped.so.libstripped.so"));
    }

    @Test
    void asyncProfilersConverterReadsTheUpgradedFile() throws Exception {
        assumeTrue(Project.asyncProfiler().isPresent(), "ASYNC_PROFILER does not name a built async-profiler");
        Path output = Project.newFolder().resolve("stacks.collapsed");

        Child.run("env", "JAVA_HOME=" + Jdk.host().home(), Project.asyncProfiler().get().resolve("bin/jfrconv"),
                "--cpu", "-o", "collapsed", upgraded, output).succeeded();

        assertEquals(Recording.read(old).samples().count(),
                Tool.total(Tool.parseCollapsed(Files.readString(output)), ""));
    }

    private static long total(String... flags) throws Exception {
        return Tool.total(Tool.collapse(old, flags), "");
    }

    private static String show(String command, Path file) throws Exception {
        // Findings name the file, so both are read under one name.
        Path copy = Files.copy(file, old.resolveSibling(command.replace(' ', '_')), REPLACE_EXISTING);
        Outcome outcome = Tool.run(Stream.concat(Stream.of(command.split(" ")), Stream.of(copy)).toArray()).succeeded();
        assertFalse(outcome.err().contains("damaged"), outcome::err);
        return outcome.out();
    }
}
