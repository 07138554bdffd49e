package tests.cli.commands;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertContains;

import harness.Frame;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Project;
import harness.Run;
import harness.Sample;
import harness.Samples;
import harness.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import jdk.jfr.consumer.RecordedThread;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tests.support.Cases;
import tests.support.Checks;
import tests.support.OnEveryJdk;

/** The tool on real recordings, checked against the JDK's reader. */
class ToolTest {
    @OnEveryJdk
    void collapsedStacksAreThoseThatTheJdksReaderSees(Jdk jdk) throws Exception {
        Run run = Cases.split(jdk);

        assertCollapsed(run, run.samples(), sample -> "", "--unit", "ns");
    }

    @Test
    void theJavaAndNativeViewsSplitTheRunningTimeByVmTag() throws Exception {
        Run run = Cases.split(Jdk.usual());

        assertCollapsed(run, run.samples().where(Sample::isJavaTime), sample -> "", "--unit", "ns", "--view", "java");
        assertCollapsed(run, run.samples().where(sample -> !sample.isJavaTime()), sample -> "",
                "--unit", "ns", "--view", "native", "--state", "running");
    }

    @Test
    void theViewsOfBlockedThreadsHoldWhatTheJdksReaderSees() throws Exception {
        Run run = idleThreads();

        assertCollapsed(run, run.wall(), sample -> "", "--unit", "ns", "--view", "wall");
        assertCollapsed(run, run.blocked(), sample -> "", "--unit", "ns", "--view", "wall", "--state", "blocked");
        assertCollapsed(run, run.blocked().ofType(Sample.WAITING), sample -> "", "--unit", "ns", "--view", "wait");
        assertCollapsed(run, run.wall().where(sample -> !sample.isJavaTime() && !sample.type().equals(Sample.WAITING)),
                sample -> "", "--unit", "ns", "--view", "native");
    }

    @Test
    void theWallReportNamesTheStatesAndWarnsOnlyIfWaitWasOff() throws Exception {
        Outcome report = Tool.run("report", idleThreads().file(), "--view", "wall").succeeded();

        assertContains(report.out(), "wait 10.0 ms", "  blocked in native\n", "  parked\n", "  sleeping\n");
        assertEquals("", report.err());
        assertContains(Tool.run("report", Cases.split(Jdk.usual()).file(), "--view", "wall").succeeded().err(),
                "wait was off");
    }

    @Test
    void virtualThreadsFollowTheirCarriers() throws Exception {
        Jdk jdk = Cases.jdksFrom(21, "virtual threads").get(0);
        Run run = new Jvm(jdk, "NamedVirtualThreads", "", "", "task-1", "task-2").sampled("interval=1ms").record();

        assertCollapsed(run, run.samples(), ToolTest::threadFrames, "--unit", "ns", "--threads");
        assertContains(Tool.run("report", run.file()).succeeded().out(), "  task-*\n", "  (unnamed)\n");
    }

    @Test
    void byAndThreadsAddRootFrames() throws Exception {
        Run run = Cases.split(Jdk.usual());

        assertCollapsed(run, run.samples(), ToolTest::threadFrames, "--unit", "ns", "--threads");
        assertCollapsed(run, run.samples(),
                sample -> "[jvm=Split pid=" + run.outcome().pid() + "];" + threadFrames(sample)
                        + "[vm=" + sample.vmTag() + "];",
                "--unit", "ns", "--by", "jvm,thread,vm");
    }

    @Test
    void theDefaultUnitIsTimeOverTheInterval() throws Exception {
        Run run = Cases.split(Jdk.usual());
        Path output = Project.newFolder().resolve("stacks.collapsed");

        Tool.run("convert", run.file(), "-o", output).succeeded();

        Map<String, Long> stacks = Tool.parseCollapsed(Files.readString(output));
        // Each line is rounded.
        assertEquals(run.samples().nanos() / 1e6, Tool.total(stacks, ""), stacks.size());
    }

    @Test
    void theReportNamesTheHotMethodsThreadsAndTags() throws Exception {
        Outcome report = Tool.run("report", Cases.split(Jdk.usual()).file()).succeeded();

        assertContains(report.out(), "Split.mix", "burn_inner", "work", "native", "c2");
        assertEquals("", report.err());
    }

    @Test
    void helpAndVersionGoToStandardOutput() throws Exception {
        String version = Cases.split(Jdk.usual()).recording().settings().getString("agentVersion");

        assertContains(Tool.run("--help").succeeded().out(), "report", "convert");
        assertContains(Tool.run("--version").succeeded().out(), "sampler " + version + "\n");
    }

    @ParameterizedTest
    @CsvSource(value = {"missing.jfr, ", "empty.jfr, ''", "text.jfr, This is no recording at all"})
    void aFileThatIsNoRecordingGetsOneLineAndStatusOne(String name, String content) throws Exception {
        Path file = Project.newFolder().resolve(name);
        Path output = file.resolveSibling("stacks.collapsed");
        if (content != null) Files.writeString(file, content);

        assertFails(1, Tool.run("report", file), name);
        assertFails(1, Tool.run("convert", file, "-o", output), name);
        assertTrue(Files.notExists(output));
    }

    @Test
    void anOutputThatCannotBeWrittenGetsOneLineAndStatusOne() throws Exception {
        Path file = Cases.split(Jdk.usual()).file();

        assertFails(1, Tool.run("convert", file, "-o", "absent/a.collapsed"), "absent/a.collapsed");
    }

    @ParameterizedTest
    @ValueSource(strings = {"frobnicate", "report a.jfr --colour", "report a.jfr --view sideways",
        "convert a.jfr -o a.collapsed --unit furlongs", "convert a.jfr -o a.docx"})
    void badUsageNamesTheWordAndGetsStatusTwo(String line) throws Exception {
        String[] words = line.split(" ");

        assertFails(2, Tool.run((Object[]) words), words[words.length - 1]);
    }

    private static Run idleThreads() throws Exception {
        return new Jvm(Jdk.usual(), "IdleThreads", 0.2, 200, 20).sampled("interval=1ms,wait=10ms").recordOnce();
    }

    private static String threadFrames(Sample sample) {
        String carrier = "[" + sample.threadName() + " tid=" + sample.thread().getOSThreadId() + "];";
        RecordedThread mounted = sample.virtualThread();
        if (mounted == null) return carrier;
        String name = Objects.toString(mounted.getJavaName(), "");
        return carrier + ("[virtual " + name).strip() + " id=" + mounted.getJavaThreadId() + "];";
    }

    private static void assertFails(int status, Outcome outcome, String word) {
        assertEquals(status, outcome.status(), outcome::toString);
        assertEquals("", outcome.out());
        assertEquals(1, outcome.err().lines().count(), outcome::toString);
        assertContains(outcome.err(), word);
    }

    private static void assertCollapsed(Run run, Samples samples, Function<Sample, String> roots, String... flags)
            throws Exception {
        Checks.assertEnough(samples);
        Map<String, Long> expected = samples.list().stream().collect(Collectors.toMap(
                sample -> withoutLambdaIds(roots.apply(sample) + (sample.isUneven() ? "[uneven samples];" : "")
                        + asShown(sample.stack().frames())) + (sample.waitsForCpu() ? ";[waiting for CPU]" : ""),
                Sample::weight, Long::sum, TreeMap::new));
        Path file = run.recording().withoutDebugFiles();
        Map<String, Long> actual = Tool.collapse(file, flags).entrySet().stream().collect(Collectors.toMap(
                stack -> withoutLambdaIds(stack.getKey()), Map.Entry::getValue, Long::sum, TreeMap::new));

        assertEquals(expected, actual);
    }

    /** The agent's functions get a prefix, and so does the native code that its threads run. */
    private static String asShown(List<Frame> frames) {
        List<String> libraries = frames.stream().map(frame -> frame.owner().getString("libraryPath"))
                .map(path -> path == null ? "" : Path.of(path).getFileName().toString()).toList();
        int entry = (int) libraries.stream().takeWhile(name -> name.matches("lib(c|pthread)[.-].*")).count();
        boolean isAgents = entry > 0 && libraries.indexOf("libsampler.so") == entry;
        StringJoiner shown = new StringJoiner(";");
        for (int i = 0; i < frames.size(); i++) {
            String name = frames.get(i).name().replaceAll("^lib\\S* sys_", "sys_");
            isAgents &= !frames.get(i).isJava();
            boolean isInAgent = libraries.get(i).equals("libsampler.so") && !name.startsWith("sampler_");
            shown.add(isInAgent || isAgents && !name.startsWith("[") ? "sampler::" + name : name);
        }
        return shown.toString();
    }

    /** Readers are free to spell the generated part of a lambda's name as they like. */
    private static String withoutLambdaIds(String stack) {
        return stack.replaceAll("(\\$\\$Lambda|LambdaForm\\$)[^;]*", "$1");
    }
}
