package tests.cli.formats;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tests.support.Checks.assertAll;
import static tests.support.Checks.assertContains;

import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Project;
import harness.Recording;
import harness.Run;
import harness.Samples;
import harness.Terminal;
import harness.Tool;
import harness.Workload;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tests.support.Cases;
import tests.support.OnEveryJdk;

/** What convert and diff make of real recordings. */
class ConvertTest {
    @Test
    void theJdkFindsInAFilteredCopyJustTheSamplesThatPass() throws Exception {
        Run run = Cases.split(Jdk.usual());
        Instant from = run.work().list().get(run.work().count() / 2).time();

        Recording copy = Recording.read(convert(run.file(), "--include", "burn_inner", "--from", from));

        Samples expected = run.samples().holding("burn_inner").where(sample -> !sample.time().isBefore(from));
        assertEquals(expected.list().stream().map(sample -> sample.time() + " " + sample.stack()).toList(),
                copy.samples().list().stream().map(sample -> sample.time() + " " + sample.stack()).toList());
        assertTrue(expected.count() > 0);
    }

    @Test
    void theJdkTellsTheStacksOfMergedRecordingsApart() throws Exception {
        Run first = Cases.split(Jdk.usual());
        Run second = Cases.profile(Jdk.usual(), Workload.KERNEL, "posix");

        Samples merged = Recording.read(convert(first.file(), second.file())).samples();

        assertEquals(Stream.of(first, second).flatMap(run -> run.samples().list().stream())
                .map(sample -> sample.stack().toString()).toList(),
                merged.list().stream().map(sample -> sample.stack().toString()).toList());
    }

    @OnEveryJdk
    void theJfrToolPrintsAMendedAndAPortableCopy(Jdk reader) throws Exception {
        assumeTrue(reader.version() >= 11, "not every JDK 8 has the jfr tool");
        Path whole = Cases.split(Jdk.usual()).file();
        byte[] bytes = Files.readAllBytes(whole);
        Path cut = Files.write(Project.newFolder().resolve("cut.jfr"), Arrays.copyOf(bytes, bytes.length * 9 / 10));

        assertNotEquals(0, Child.run(reader.program("jfr"), "print", cut).status());
        for (Path copy : List.of(convert(cut), convert(whole, "--portable"))) {
            assertContains(Child.run(reader.program("jfr"), "print", copy).succeeded().out(), "Split.mix(",
                    "burn_inner");
        }
    }

    @Test
    void countingAPortableCopysEventsGivesTheTrueShares() throws Exception {
        Run run = new Jvm(Jdk.usual(), "MixedLoad", 10).sampled("java=4ms,native=20ms,wait=10ms").record();

        Samples copy = Recording.read(convert(run.file(), "--portable", "--view", "wall")).samples();

        assertAll(copy, sample -> sample.weight() == 4_000_000 && sample.stack().frames().stream()
                .allMatch(frame -> frame.kind().matches("Interpreted|JIT compiled|Inlined|Native")));
        for (String thread : List.of("main", "idler")) {
            assertEquals(run.wall().onThread(thread).nanos() / 4e6, copy.onThread(thread).count(), 1, thread);
        }
    }

    @Test
    void aStrippedLibraryGetsNamesLinesAndInlinedFramesFromTheDebugFileWithItsBuildId() throws Exception {
        Path folder = Project.newFolder();
        Path debug = Files.createDirectory(folder.resolve("debug"));
        Path source = Project.SOURCE.resolve("java-tests/programs/inlined.c");
        Path library = Project.PROGRAMS.resolve("libinlined.so");
        Child.run("strip", "-o", folder.resolve("libinlined.so"), library).succeeded();
        Path file = new Jvm(Jdk.usual(), "Inlined", folder.resolve("libinlined.so")).sampled("interval=4ms").record()
                .file();
        Files.copy(Project.PROGRAMS.resolve("libsymbols.so"), debug.resolve("libinlined.so.debug"));

        Outcome lacking = Tool.run("convert", file, "--debug-dir", debug, "--format", "collapsed", "-o", "-",
                "--include", "Inlined.*");
        assertContains(lacking.err(), "no debug file has the build id of", "libinlined.so");
        assertContains(lacking.out(), ";libinlined.so+0x");

        String id = Child.run("readelf", "-n", library).out().replaceAll("(?s).*Build ID: (\\w+).*", "$1");
        Path place = Files.createDirectories(debug.resolve(".build-id/" + id.substring(0, 2)));
        Child.run("objcopy", "--only-keep-debug", library, place.resolve(id.substring(2) + ".debug")).succeeded();
        Map<String, Long> stacks = Tool.collapse(file, "--debug-dir", debug.toString(), "--include",
                "Java_Inlined_spin");

        List<String> lines = Files.readAllLines(source);
        String chain = Stream.of("Java_Inlined_spin", "outer", "inner").map(name -> name + " (inlined.c:"
                + (lines.indexOf(lines.stream().filter(line -> line.contains("In " + name)).findAny().orElseThrow())
                        + 1) + ")")
                .reduce((a, b) -> a + ";" + b).orElseThrow();
        assertTrue(Tool.total(stacks, chain) > 0.9 * Tool.total(stacks, ""), chain + " in " + stacks);
    }

    @Test
    void aDiffOfTwoRunsHasTheSameLambdasAndCatchesWhatGrew() throws Exception {
        Path before = Cases.split(Jdk.usual()).file();
        Path again = Cases.profile(Jdk.usual(), Workload.SPLIT, "auto").file();
        Path other = Cases.profile(Jdk.usual(), Workload.KERNEL, "posix").file();

        Outcome same = Tool.run("diff", before, again, "--thread", "work", "--fail-above", "5%", "--json").succeeded();

        assertContains(same.out(), "$$Lambda.run");
        assertFalse(same.out().contains("$$Lambda$"), same::toString);
        Outcome grown = Tool.run("diff", before, other, "--thread", "work", "--fail-above", "5%");
        assertEquals(3, grown.status());
        assertContains(grown.err(), "Kernel", "grew by");
    }

    /**
     * The inputs are FIFOs. The first makes the conversion slow, and the second holds it until the test has seen the
     * screen.
     */
    @Test
    void aLongConversionShowsItsProgressOnATerminalAndThenClearsIt() throws Exception {
        Path first = Cases.split(Jdk.usual()).file();
        Path second = Cases.profile(Jdk.usual(), Workload.KERNEL, "posix").file();

        try (Terminal terminal = new Terminal("mkfifo a b; (sleep 0.6; cat '" + first + "') >a & "
                + "sampler convert a b -o out.collapsed")) {
            terminal.await(screen -> screen.matches("(?s)sampler: Reading +[1-5]?\\d%\\s*"));
            Files.write(terminal.folder().resolve("b"), Files.readAllBytes(second));

            assertEquals("status=0", terminal.await("status=").strip());
        }
    }

    private static Path convert(Path file, Object... flags) throws Exception {
        Path copy = Project.newFolder().resolve("copy.jfr");
        Tool.run(Stream.concat(Stream.of("convert", file, "-o", copy), Stream.of(flags)).toArray()).succeeded();
        return copy;
    }
}
