package tests.agent.jfr;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertContains;
import static tests.support.MissionControl.assertReadsAll;
import static tests.support.MissionControl.countTypes;

import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Project;
import harness.Recording;
import harness.RunningJvm;
import harness.Snapshots;
import harness.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tests.support.Cases;
import tests.support.Streams;

/** JDK Mission Control and `jfr view` show all that a recording holds, whatever wrote it. */
class MissionControlTest {
    private static final String SAMPLE = "jdk.ExecutionSample";
    private static final String OPTIONS = "quiet,interval=2ms,wait=10ms,flush=100ms,counters=100ms,slow=1ms,lock=1ms,"
            + "calls=EveryEvent.order,latency=EveryEvent.order,ring=on,stream=live";

    /** Two JVMs that ran at the same time. Each file has several chunks. */
    private static Path file;
    private static Path killed;
    private static Path dump;
    private static Path streamed;
    private static Instant whileBothRan;

    @BeforeAll
    static void record() throws Exception {
        Jvm program = new Jvm(Jdk.usual(), "EveryEvent").withApi()
                .sampled(OPTIONS + (Jdk.usual().version() >= 11 ? ",alloc=256k,live" : ""));
        try (RunningJvm first = new RunningJvm(program); RunningJvm second = new RunningJvm(program);
                Child reader = Streams.shell("exec \"$0\" stream " + first.child().pid() + " > " + Jvm.FILE)) {
            reader.await("the reader", () -> first.status("readers") == 1);
            whileBothRan = Instant.now();
            for (RunningJvm jvm : List.of(first, second)) {
                jvm.awaitMore("samples", 100);
                jvm.tool("set", "java=3ms");
                jvm.awaitMore("samples", 100);
            }
            dump = first.dump().file();
            second.child().kill();
            killed = second.file(Jvm.FILE);
            file = first.finish().file();
            streamed = reader.finish().succeeded().folder().resolve(Jvm.FILE);
        }
    }

    @Test
    void itReadsEveryTypeOfEventInEveryChunkOfAFile() throws Exception {
        List<String> events = assertReadsAll(file);

        assertTrue(countTypes(events).get("sampler.Settings") > 1);
        assertTrue(countTypes(events).keySet().containsAll(List.of(SAMPLE, "sampler.WaitSample", "sampler.Span",
                "sampler.Counter", "sampler.MethodCount", "sampler.MethodLatency",
                "jdk.JavaMonitorEnter", "jdk.ThreadPark")));
        assertContains(String.join("\n", events), " java.lang.Thread.run in java.lang;", " order 0000000000000",
                " shop.orders events counter", " stripped.libstripped.so+0x", " libstripped.so.Java_Symbols_total");
    }

    @Test
    void itReadsTheFileOfAKilledJvmADumpAndAStream() throws Exception {
        for (Path each : List.of(killed, dump, streamed)) {
            assertTrue(countTypes(assertReadsAll(each)).get("sampler.Settings") > 1, each::toString);
        }
    }

    @Test
    void itReadsTheChunksOfAStreamFolderTogether() throws Exception {
        Path joined = concatenate(Streams.recordingsIn(file.resolveSibling("live")));

        assertEquals(samplesIn(file), samplesIn(joined));
    }

    @Test
    void itReadsAGrowingFileAfterEachWrite() throws Exception {
        for (Path state : Snapshots.of(new Jvm(Jdk.usual(), "RandomStacks", 0.3, 300)
                .sampled("interval=1ms,flush=100ms"))) {
            assertReadsAll(state);
        }
    }

    @Test
    void itReadsRotatedFilesAloneAndTogether() throws Exception {
        try (RunningJvm jvm = Streams.busy(Jdk.usual(), "interval=2ms,file=app.jfr,rotate=200ms")) {
            jvm.child().await("three files", () -> Files.exists(jvm.file("app-2.jfr")));
            jvm.child().finish().succeeded();
            List<Path> files = Streams.recordingsIn(jvm.child().folder());
            int samples = 0;
            for (Path each : files) samples += samplesIn(each);

            assertEquals(samples, samplesIn(concatenate(files)));
            assertEquals(samples, samplesIn(convert(files.toArray())));
        }
    }

    @Test
    void itReadsBothJvmsOfAJoinedFile() throws Exception {
        assertEquals(samplesIn(file) + samplesIn(killed), samplesIn(convert(file, killed)));
    }

    @Test
    void itReadsJvmsThatAreCutToOneStartTime() throws Exception {
        int first = samplesIn(convert(file, "--from", whileBothRan));
        int second = samplesIn(convert(killed, "--from", whileBothRan));

        assertEquals(first + second, samplesIn(convert(file, killed, "--from", whileBothRan)));
    }

    @Test
    void itReadsEachJvmOfAPortableFile() throws Exception {
        List<String> events = assertReadsAll(convert(file, killed, "--portable", "--from", whileBothRan));

        assertEquals(2, countTypes(events).get("jdk.JVMInformation"));
        assertContains(String.join("\n", events), " java.lang.Thread.run in java.lang;", " stripped.libstripped.so+0x");
    }

    static List<Jdk> viewers() {
        return Cases.jdksFrom(21, "jfr's views");
    }

    @ParameterizedTest
    @MethodSource("viewers")
    void theViewOfHotMethodsCountsEverySampleAndNamesALibraryOnce(Jdk jdk) throws Exception {
        Path joined = convert(file, killed, "--thread", "work", "--include", "Symbols.total");

        String view = Child.run(jdk.program("jfr"), "view", "--width", 160, "hot-methods", joined).succeeded().out();

        assertEquals(Recording.read(joined).samples().count(), view.lines().filter(line -> line.endsWith("%"))
                .mapToLong(line -> Long.parseLong(line.replaceAll(".* ([\\d,]+) +[\\d.]+%", "$1").replace(",", "")))
                .sum(), view);
        assertContains(view, "stripped.libstripped.so+0x");
        assertFalse(view.contains("libstripped.so.libstripped.so"), view);
    }

    @ParameterizedTest
    @MethodSource("viewers")
    void theViewOfHotMethodsHasOneRowForAMethodOfSeveralChunks(Jdk jdk) throws Exception {
        Path work = convert(file, "--thread", "work", "--include", "Symbols.total");

        String view = Child.run(jdk.program("jfr"), "view", "--width", 400, "hot-methods", work).succeeded().out();

        List<String> methods = view.lines().filter(line -> line.contains("libstripped.so"))
                .map(line -> line.split(" ")[0]).toList();
        assertFalse(methods.isEmpty(), view);
        assertEquals(methods.stream().distinct().toList(), methods, view);
    }

    private static int samplesIn(Path recording) throws Exception {
        return countTypes(assertReadsAll(recording)).getOrDefault(SAMPLE, 0);
    }

    private static Path convert(Object... arguments) throws Exception {
        return Tool.run(Stream.concat(Stream.of("convert", "-o", Jvm.FILE), Stream.of(arguments)).toArray()).succeeded()
                .folder().resolve(Jvm.FILE);
    }

    private static Path concatenate(List<Path> files) throws Exception {
        Path joined = Project.newFolder().resolve(Jvm.FILE);
        try (var out = Files.newOutputStream(joined)) {
            for (Path each : files) Files.copy(each, out);
        }
        return joined;
    }
}
