package tests.cli.attach;

import static harness.Installation.BUILT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tests.support.AttachChecks.assertLeftAlone;
import static tests.support.AttachChecks.assertRecords;
import static tests.support.AttachChecks.assertRefused;
import static tests.support.AttachChecks.assertUnharmed;
import static tests.support.Checks.assertContains;

import harness.AttachTarget;
import harness.Child;
import harness.Installation;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Project;
import harness.Run;
import harness.Samples;
import harness.Sandbox;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tests.support.AttachChecks;
import tests.support.Checks;
import tests.support.OnEveryJdk;

/** Loading the agent into a running JVM, and leaving alone the processes that cannot take it. */
class AttachTest {
    private static final String DISABLED = "-XX:+DisableAttachMechanism";
    private static final String WITH_HSPERFDATA = "-XX:-PerfDisableSharedMem";

    @OnEveryJdk
    void threadsAndClassesFromBeforeTheAttachAreNamedFullyWithoutHsperfdata(Jdk jdk) throws Exception {
        String thread = "a name far longer than the kernel keeps";
        try (AttachTarget target = new AttachTarget(new Jvm(jdk, "AttachTarget", thread).flags("-XX:-UsePerfData"))) {
            assertTrue(BUILT.run("ps", target.pid()).succeeded().out().lines()
                    .anyMatch(line -> line.matches(" *" + target.pid() + " .* not loaded +AttachTarget")));

            Run run = assertRecords(BUILT, target);

            AttachChecks.assertWorked(run.samples().onThread(thread));
            Checks.assertAll(run.samples().holding("AttachTarget.serve"),
                    sample -> sample.stack().find("AttachTarget.work").orElseThrow().line() > 0);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {WITH_HSPERFDATA, "-Xrs", "-XX:+StartAttachListener", "-XX:-UseNotificationThread"})
    void aJvmWithThisFlagIsSampled(String flag) throws Exception {
        List<Jdk> all = Jdk.all();
        try (AttachTarget target =
                new AttachTarget(AttachTarget.on(all.get(all.size() - 1), "-XX:+IgnoreUnrecognizedVMOptions",
                "-XX:+UnlockDiagnosticVMOptions", flag))) {
            assertRecords(BUILT, target);
        }
    }

    /** The benchmark `attach` measures how long the attach stalls such a JVM's thread. */
    @Test
    void aJvmWithManyLibrariesAndClassesIsSampledAndNamed() throws Exception {
        try (AttachTarget target = new AttachTarget(new Jvm(Jdk.usual(), "LargeApp", 300, 50_000));
                Child record = target.beginRecord(BUILT, "-o", Jvm.FILE)) {
            target.child().await("samples", () -> BUILT.run("status", target.pid(), "--json").out()
                    .matches("(?s).*\"sampledTime\": \\d{10}.*"));
            Samples steps = Run.of(record.terminate().succeeded()).samples().holding("LargeApp.step");

            Checks.assertEnough(steps.holding("Java_Symbols_total"));
            Checks.assertShare(0.99, steps, sample -> sample.stack().holds("LargeApp.main"));
            assertEquals(List.of(), target.finish().succeeded().agentLines());
        }
    }

    @Test
    void aJvmThatWasLaunchedAMomentAgoIsWaitedFor() throws Exception {
        try (Child jvm = AttachTarget.on(Jdk.usual()).start()) {
            Outcome first = BUILT.run("start", jvm.pid(), "ring=on");

            // On a very busy machine, the JVM's start-up takes longer than the tool waits.
            if (first.status() != 0) assertTrue(first.err().matches("(?s).*(still starting|not a JVM).*"), first.err());
            jvm.awaitOutput("ready");
            assertEquals("ready\n", jvm.finish().succeeded().out());
        }
    }

    @Test
    void toolsThatAttachAtOnceSendOneSignalAndStartOneRecording() throws Exception {
        try (AttachTarget target = new AttachTarget(AttachTarget.on(Jdk.usual()))) {
            List<Child> tools = new ArrayList<>();
            for (int i = 0; i < 6; i++) tools.add(BUILT.start("start", target.pid(), "ring=on"));
            List<Outcome> refused = new ArrayList<>();
            for (Child tool : tools) refused.add(tool.finish());
            refused.removeIf(outcome -> outcome.status() == 0);

            assertEquals(tools.size() - 1, refused.size());
            refused.forEach(outcome -> assertRefused(outcome, "already"));
            assertEquals(List.of(), target.leftoverFiles());
            assertUnharmed(target);
        }
    }

    @Test
    void socketsThatACleanerOfTmpHasRemovedAreMadeAgain() throws Exception {
        try (AttachTarget target = new AttachTarget(AttachTarget.on(Jdk.usual()))) {
            BUILT.run("start", target.pid(), "ring=on").succeeded();
            Files.delete(Path.of("/tmp/.java_pid" + target.pid()));
            Files.delete(Path.of("/tmp/.sampler-" + target.pid()));

            assertEquals("recording", target.state());
            assertUnharmed(target);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"true;", "trap 'echo quit' QUIT;"})
    void aProcessThatIsNoJvmGetsNoSignal(String trap) throws Exception {
        try (Child shell = new Child(Project.newFolder(), Map.of(),
                List.of("env", "--default-signal=QUIT", "sh", "-c", trap + "echo ready; read line; exit 0"))) {
            shell.awaitOutput("ready");

            assertRefused(BUILT.run("record", shell.pid()), shell.pid() + ": is not a JVM");
            assertEquals("ready\n", shell.finish().succeeded().out());
        }
    }

    /** The tool waits some seconds for each JVM, so all JDKs run at once. */
    @Test
    void aJvmThatIsStillStartingGetsNoSignal() throws Exception {
        Map<AttachTarget, Child> tools = new HashMap<>();
        try {
            for (Jdk jdk : Jdk.all()) {
                AttachTarget target = new AttachTarget(AttachTarget.on(jdk, "-Xshare:off",
                        "-Djava.system.class.loader=AttachTarget$Stuck"));
                tools.put(target, BUILT.start("record", target.pid()));
            }
            for (AttachTarget target : tools.keySet()) {
                assertRefused(tools.get(target).finish(), "still starting");

                assertTrue(Files.notExists(Path.of("/tmp/.java_pid" + target.pid())));
                assertEquals("ready\n", target.child().output());
                assertTrue(ProcessHandle.of(target.pid()).isPresent());
            }
        } finally {
            tools.keySet().forEach(AttachTarget::close);
            tools.values().forEach(Child::close);
        }
    }

    @Test
    void aJvmThatDoesNotCatchTheSignalGetsNone() throws Exception {
        try (AttachTarget target = new AttachTarget(AttachTarget.on(Jdk.usual(), "-Xrs"))) {
            Path socket = Path.of("/tmp/.java_pid" + target.pid());
            target.child().await("its socket", () -> Files.deleteIfExists(socket));

            assertLeftAlone(BUILT, target, "SIGQUIT", "-Xrs");
        }
    }

    @Test
    void aStoppedJvmGetsNoSignal() throws Exception {
        try (AttachTarget target = new AttachTarget(AttachTarget.on(Jdk.usual()))) {
            AttachTarget.signal("STOP", target.pid());
            Path status = Path.of("/proc/" + target.pid() + "/status");
            target.child().await("the stop", () -> Files.readString(status).contains("(stopped)"));

            assertRefused(BUILT.run("record", target.pid()), "is stopped");

            AttachTarget.signal("CONT", target.pid());
            target.work();
            assertUnharmed(target);
        }
    }

    /** With the flags file deleted and no hsperfdata, the tool can find the flag only in the JVM's memory. */
    @OnEveryJdk
    void disabledAttachIsNamedWhateverSetIt(Jdk jdk) throws Exception {
        Path file = Files.writeString(Project.newFolder().resolve("flags"), "+DisableAttachMechanism\n");
        try (AttachTarget target = new AttachTarget(AttachTarget.on(jdk, "-XX:Flags=" + file))) {
            Files.delete(file);
            assumeTrue(canReadMemory(target), "this user may not read another process's memory");

            assertLeftAlone(BUILT, target, "attach is disabled by " + DISABLED);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"command", "variable", "file", "hsperfdata", "gone", "enabled"})
    void withoutTheRightToReadMemoryTheFlagIsFoundOutside(String source) throws Exception {
        assumeTrue(Sandbox.Kind.MOUNTS.isAllowed(), "hiding a JVM's memory takes a mount namespace");
        assumeTrue(Jdk.usual().version() > 8, "Java 8 has no argument files");
        Path file = Files.writeString(Project.newFolder().resolve("arguments"), "# none\n\"" + DISABLED + "\"\n");
        Jvm jvm = AttachTarget.on(Jdk.usual());
        switch (source) {
            case "command" -> jvm.flags(DISABLED);
            case "variable" -> jvm.environment("JAVA_TOOL_OPTIONS", "-Da='b c' " + DISABLED);
            case "hsperfdata" -> jvm.flags("@" + file, WITH_HSPERFDATA);
            case "enabled" -> jvm.flags("@" + file, "-XX:-DisableAttachMechanism");
            default -> jvm.flags("@" + file);
        }
        try (AttachTarget target = new AttachTarget(jvm)) {
            if (source.equals("hsperfdata") || source.equals("gone")) Files.delete(file);
            Installation tool = BUILT.through("unshare", "--mount", "sh", "-c",
                    "mount --bind /dev/null /proc/" + target.pid() + "/mem && exec \"$@\"", "sh");
            assumeTrue(tool.run("--version").status() == 0, "the kernel refuses mounts over /proc/PID/mem");

            if (source.equals("enabled")) assertRecords(tool, target);
            else assertLeftAlone(tool, target, source.equals("gone") ? "cannot tell" : "is disabled", DISABLED);
        }
    }

    @OnEveryJdk
    void disabledDynamicAgentsAreNamed(Jdk jdk) throws Exception {
        assumeTrue(jdk.version() >= 11, "the flag came with Java 9");
        try (AttachTarget target = new AttachTarget(AttachTarget.on(jdk, "-XX:-EnableDynamicAgentLoading"))) {
            assertRefused(BUILT.run("record", target.pid()), "-XX:+EnableDynamicAgentLoading");

            assertEquals("", target.child().errors());
            assertUnharmed(target);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anAgentFromStartUpIsReachedWithAttachDisabled(boolean hasOwnFolder) throws Exception {
        Path folder = Files.createDirectory(Project.newFolder().resolve("a b"));
        try (AttachTarget target = new AttachTarget(AttachTarget.on(Jdk.usual(), DISABLED)
                .agent("start=off,quiet" + (hasOwnFolder ? ",control=" + folder : "")))) {
            assertEquals("idle", target.state());
            assertRefused(BUILT.run("dump", target.pid()), "sampler start " + target.pid() + " ring=on");

            assertRecords(BUILT, target);
        }
    }

    @Test
    void anAgentWithoutASocketIsExplained() throws Exception {
        try (AttachTarget target = new AttachTarget(AttachTarget.on(Jdk.usual()).agent("start=off,control=off"))) {
            assertRefused(BUILT.run("record", target.pid()), "has control=off; restart");
        }
    }

    @Test
    void aSecondStartOrCopyLeavesTheFirstRecordingUnharmed() throws Exception {
        Installation second = Installation.copy();
        try (AttachTarget target = new AttachTarget(AttachTarget.on(Jdk.usual()))) {
            Outcome first = BUILT.run("start", target.pid(), AttachTarget.OPTIONS, "file=" + Jvm.FILE).succeeded();
            assertRefused(BUILT.run("start", target.pid()), "already");
            BUILT.run("record", target.pid(), "java=1ms", "-d", "100ms").succeeded();
            assertRefused(second.run("start", target.pid()), "already");
            Child.run("jattach", target.pid(), "load", second.library(), true, "interval=1ms");
            assertContains(target.child().errors(), "already");
            assertContains(Files.readString(Path.of("/proc/" + target.pid() + "/maps")), second.library().toString());

            target.work();
            second.run("stop", target.pid()).succeeded();

            AttachChecks.assertWorked(Run.of(first).samples());
        }
    }

    @Test
    void aMissingLibraryIsNamedBeforeAnySignal() throws Exception {
        Installation half = Installation.copy();
        Files.delete(half.library());
        try (AttachTarget target = new AttachTarget(AttachTarget.on(Jdk.usual()))) {
            assertLeftAlone(half, target, half.library().toString());
        }
    }

    @Test
    void onlyCommandsThatBeginARecordingLoadTheAgent() throws Exception {
        try (AttachTarget target = new AttachTarget(AttachTarget.on(Jdk.usual()))) {
            assertEquals("not loaded", target.state());
            for (String command : List.of("stop", "dump", "stream")) {
                assertRefused(BUILT.run(command, target.pid()), "is not being sampled");
            }
            assertRefused(BUILT.run("dump", target.pid()), "sampler start " + target.pid() + " ring=on");

            assertFalse(Files.exists(Path.of("/tmp/.java_pid" + target.pid())));
        }
    }

    private static boolean canReadMemory(AttachTarget target) throws Exception {
        return Child.run("head", "-c0", "/proc/" + target.pid() + "/mem").status() == 0;
    }
}
