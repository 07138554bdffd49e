package tests.cli.commands;

import static harness.Installation.BUILT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tests.support.Checks.assertContains;
import static tests.support.Checks.assertEnough;

import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Project;
import harness.Recording;
import harness.Run;
import harness.RunningJvm;
import harness.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tests.support.OnEveryJdk;

/** What users of async-profiler and of jcmd type, and the guide's tables for them. */
class OtherToolsSpellingsTest {
    private static RunningJvm hoarding() throws Exception {
        return new RunningJvm(new Jvm(Jdk.usual(), "Hoarding"));
    }

    private static List<String> find(String pattern, String text) {
        return Pattern.compile(pattern).matcher(text).results().map(found -> found.group(1)).toList();
    }

    private static List<Long> settings(Recording recording) {
        return Stream.of("javaInterval", "waitInterval", "allocInterval", "lockThreshold")
                .map(recording.settings()::getLong).toList();
    }

    private static void assertAcceptedOrExplained(Outcome outcome) {
        assertFalse(outcome.err().matches("(?s).*no such (flag|option|command).*"), outcome::toString);
    }

    @ParameterizedTest
    @ValueSource(strings = {"async-profiler", "jcmd JFR"})
    void theGuidesCommandsWorkInTheirOrder(String heading) throws Exception {
        String section = Files.readString(Project.SOURCE.resolve("docs/guide.md")).split("\n### " + heading + "\n")[1]
                .split("\n#")[0];
        String ourColumn = String.join("\n", find("(?m)^\\|.* \\| (.*)", section));
        List<String> commands = find("`((sampler|java) [^`]*)`", ourColumn);
        Path folder = Project.newFolder();

        assertTrue(commands.size() > 10, commands::toString);
        try (RunningJvm jvm = hoarding()) {
            for (String command : commands) {
                if (command.startsWith("java ")) {
                    Outcome outcome = new Jvm(Jdk.usual(), "Split", 0.3).agent(command.split("=", 2)[1]).run();
                    assertTrue(Recording.read(outcome.succeeded().folder().resolve("app.jfr")).samples().count() > 0);
                    continue;
                }
                String line = command.replaceAll("-d 30s?", "-d 400ms").replace(" shop", " " + jvm.child().pid());
                try (Child tool = BUILT.startIn(folder, (Object[]) line.replace("'", "").substring(8).split(" "))) {
                    tool.finish().succeeded();
                }
                for (String output : find("-o (\\S+)", line)) assertTrue(Files.size(folder.resolve(output)) > 0, line);
                if (line.startsWith("sampler start")) jvm.awaitMore("samples", 1);
            }
        }
    }

    @Test
    void anEventPicksTheViewAndAJfrFileKeepsTheOthers() throws Exception {
        try (RunningJvm jvm = hoarding()) {
            long pid = jvm.child().pid();
            Outcome alloc = Tool.run("-d", "1", "-e", "alloc", "-t", "-f", "a.folded", pid).succeeded();
            assertContains(Files.readString(alloc.folder().resolve("a.folded")), "[work tid=", "Hoarding.leak;byte[] ");

            Outcome wall = Tool.run("-e", "wall", "-i", "5000000", "-d", "300ms", "-f", Jvm.FILE, pid).succeeded();
            assertEquals(List.of(5_000_000L, 5_000_000L, 2L << 20, 1_000_000L), settings(Run.of(wall).recording()));

            Run all = Run.of(Tool.run("-e", "lock,alloc", "-d", "1", "-f", Jvm.FILE, pid).succeeded());
            assertEquals(List.of(10_000_000L, 50_000_000L, 512L << 10, 10_000L), settings(all.recording()));
            assertFalse(all.recording().events("jdk.ObjectAllocationSample").isEmpty());
            assertTrue(all.blocked().count() > 0);
        }
    }

    @Test
    void withoutACommandItRecordsForAMinuteAndAnActionMayComeLate() throws Exception {
        try (RunningJvm jvm = hoarding(); Child record = BUILT.start(jvm.child().pid())) {
            record.await("sampling", () -> record.errors().contains("sampler: sampling"));
            assertContains(record.terminate().succeeded().err(), "for 1m;");

            Tool.run("-i", "2m", "-f", jvm.file("a,b.jfr"), "start", jvm.child().pid()).succeeded();
            jvm.tool("stop");
            assertEquals(List.of(2_000_000L, 0L, 0L, 0L), settings(Recording.read(jvm.file("a,b.jfr"))));
        }
    }

    @OnEveryJdk
    void theAgentTakesAsyncProfilersOptions(Jdk jdk) throws Exception {
        Run run = new Jvm(jdk, "Split", 0.5).onCpuClock()
                .agent("start,event=cpu,interval=4000000,lock,jfr,file=" + Jvm.FILE).record();

        assertEquals(List.of(4_000_000L, 0L, 0L, 10_000L), settings(run.recording()));
        assertEnough(run.work());
        Outcome launched = BUILT.run("run", "-e", "lock", "-f", "a.html", "--", jdk.program("java"), "-version");
        assertTrue(Files.size(launched.succeeded().folder().resolve("a.html")) > 0);
    }

    @Test
    void everyFlagAndActionInAsyncProfilersHelpIsAcceptedOrExplained() throws Exception {
        assumeTrue(Project.asyncProfiler().isPresent(), "ASYNC_PROFILER is not set");
        String help = Child.run(Project.asyncProfiler().get().resolve("bin/asprof"), "--help").out();
        List<String> flags = find("(?m)(?:^  |, )(--?[a-zA-Z][a-z-]*)", help);
        List<String> actions = find("(?m)^  ([a-z]+)  ", help);

        assertTrue(flags.size() > 40 && actions.size() > 5, help);
        for (String flag : flags) assertAcceptedOrExplained(Tool.run(flag, "1", "0"));
        for (String action : actions) assertAcceptedOrExplained(Tool.run(action, "0"));
    }

    @OnEveryJdk
    void everyJfrCommandOfJcmdAndItsOptionsAreAcceptedOrExplained(Jdk jdk) throws Exception {
        try (RunningJvm jvm = new RunningJvm(new Jvm(jdk, "Hoarding"))) {
            Path jcmd = Jdk.host().program("jcmd");
            List<String> commands = find("(?m)^(JFR\\.\\w+)", Child.run(jcmd, jvm.child().pid(), "help").out());
            assumeTrue(!commands.isEmpty(), "this JDK has no JFR");
            for (String command : commands) {
                assertContains(Tool.run(0, command).err(), command + ": is jcmd's; ");
                String help = Child.run(jcmd, jvm.child().pid(), "help", command).succeeded().out();
                for (String option : find("(?m)^\\s+([a-z][a-z_-]+) +(?:: \\[|\\()[Oo]ptional", help)) {
                    assertAcceptedOrExplained(Tool.run("start", 0, option + "=1s"));
                }
            }
            jvm.child().finish();
        }
    }
}
