package tests.cli.commands;

import static harness.Installation.BUILT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertContains;

import harness.AttachTarget;
import harness.Child;
import harness.Installation;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Project;
import harness.Run;
import harness.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tests.support.AttachChecks;
import tests.support.Checks;
import tests.support.OnEveryJdk;

/** sampler run. */
class RunTest {
    @OnEveryJdk
    void everyJvmOfABuildIsInTheResultAndTheStatusIsTheBuilds(Jdk jdk) throws Exception {
        Path odd = Files.createDirectory(Project.newFolder().resolve("a \"b\", 100%"));
        String java = java(jdk);
        Outcome outcome;
        try (Child run = BUILT.startIn(odd, "run", "interval=4ms", "-o", Jvm.FILE, "--", "sh", "-c",
                java + "BusyThreads 200 first & " + java + "BusyThreads 300 second; wait; " + java
                + "Burn 100; exit 7")) {
            outcome = run.finish();
        }

        assertEquals(7, outcome.status(), outcome::toString);
        Run run = Run.of(outcome);
        for (String thread : new String[] {"first", "second"}) {
            Checks.assertCovers(outcome.number(thread), run.samples().onThread(thread));
        }
        assertEquals(50_000_000, run.recording().settings().getLong("waitInterval"));
        Map<String, Long> stacks = Tool.collapse(run.file(), "--by", "jvm");
        assertEquals(3, stacks.keySet().stream().map(stack -> stack.split(";")[0]).distinct().count());
        assertEquals(Tool.total(stacks, "[jvm=BusyThreads "),
                Tool.total(Tool.collapse(run.file(), "--jvm", "BusyT*"), ""), 2);
        try (Stream<Path> files = Files.list(odd)) {
            assertEquals(0, files.filter(Files::isDirectory).count());
        }
    }

    @Test
    void theReportFollowsTheCommandsOutputAndEarlierToolOptionsStay() throws Exception {
        Installation tool = BUILT.through("env", "JAVA_TOOL_OPTIONS=-Dkept=yes");

        Outcome outcome = tool.run("run", "--jvm", "Burn", "--", "sh", "-c",
                java(Jdk.usual()) + "-XshowSettings:properties Burn 200").succeeded();

        assertTrue(outcome.out().matches("(?s)cpu_ns=.*Totals.*Split.mix.*"), outcome::toString);
        assertContains(outcome.err(), "kept = yes");
    }

    @Test
    void aDaemonThatOutlivesTheCommandStopsSampling() throws Exception {
        Path folder = Project.newFolder();
        Child.run("mkfifo", folder.resolve("input")).succeeded();
        try (Child run = BUILT.startIn(folder, "run", AttachTarget.OPTIONS, "-o", Jvm.FILE, "--", "sh", "-c",
                "touch go; "
                + java(Jdk.usual()) + "AttachTarget <>input & echo daemon=$!; while [ -e go ]; do sleep 0.05; done")) {
            Outcome outcome = run.finish();
            ProcessHandle daemon = ProcessHandle.of(outcome.number("daemon")).orElseThrow();
            try {
                AttachChecks.assertWorked(Run.of(outcome.succeeded()).samples());
                assertContains(BUILT.run("status", daemon.pid()).succeeded().out(), "idle");
                assertContains(BUILT.run("record", daemon.pid(), "-d", "10ms").succeeded().out(), "AttachTarget");
                assertContains(BUILT.run("start", daemon.pid()).succeeded().out(), "wait off",
                        folder.resolve("sampler-" + daemon.pid() + ".jfr").toString());
            } finally {
                daemon.destroy();
            }
        }
    }

    @Test
    void aSignalIsPassedOnAndTheResultIsStillWritten() throws Exception {
        try (Child run = BUILT.start("run", "-o", "a.collapsed", "--view", "wall", "wait=1ms", "--", "sh", "-c",
                "exec " + java(Jdk.usual()) + "AttachTarget")) {
            run.awaitOutput("ready");
            Outcome outcome = run.terminate();

            assertEquals(128 + 15, outcome.status(), outcome::toString);
            assertContains(Files.readString(run.folder().resolve("a.collapsed")), "AttachTarget.work");
        }
    }

    @Test
    void recordingsWhoseOutputFailsAreKeptAndTheCommandShownConvertsThem() throws Exception {
        Path folder = Project.newFolder();
        Outcome outcome = BUILT.run("run", "-o", folder.resolve("a.collapsed"), "--", "sh", "-c",
                java(Jdk.usual()) + "Burn 100; rmdir \"$0\"", folder);
        Files.createDirectory(folder);

        AttachChecks.convertKept(outcome);

        assertContains(Files.readString(folder.resolve("a.collapsed")), "Burn.main");
    }

    @Test
    void aCommandWhoseOwnAgentpathTakesTheRecordingIsExplained() throws Exception {
        Outcome outcome = BUILT.run("run", "--", "sh", "-c",
                java(Jdk.usual()) + "'-agentpath:" + BUILT.library() + "=file=" + Jvm.FILE + "' Burn 50");

        assertEquals(1, outcome.status());
        assertContains(outcome.err(), "its own -agentpath win");
        assertTrue(Run.of(outcome).samples().count() > 0);
    }

    @Test
    void aCommandWithNoJvmOrNoProgramIsExplained() throws Exception {
        AttachChecks.assertRefused(BUILT.run("run", "--", "true"), "true: started no JVM");
        assertEquals(3, BUILT.run("run", "--", "sh", "-c", "exit 3").status());
        Outcome absent = BUILT.run("run", "--", "./absent");
        assertEquals(127, absent.status());
        assertContains(absent.err(), "./absent: cannot run it");
    }

    private static String java(Jdk jdk) {
        return "'%s' -XX:+PerfDisableSharedMem -Djava.library.path='%s' -cp '%2$s' "
                .formatted(jdk.program("java"), Project.PROGRAMS);
    }
}
