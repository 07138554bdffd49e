package tests;

import static harness.Installation.BUILT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tests.Attaching.assertLeftAlone;
import static tests.Attaching.assertRecords;
import static tests.Attaching.assertRefused;
import static tests.Attaching.assertUnharmed;
import static tests.Checks.assertContains;

import harness.Child;
import harness.Installation;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Project;
import harness.Run;
import harness.Samples;
import harness.Sandbox;
import harness.Tenant;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Getting the agent into a running JVM, and leaving alone what cannot take it. */
class AttachTest {
    private static final String DISABLED = "-XX:+DisableAttachMechanism";
    private static final String WITH_HSPERFDATA = "-XX:-PerfDisableSharedMem";

    @OnEveryJdk
    void threadsAndClassesFromBeforeTheAttachAreNamedFullyWithoutHsperfdata(Jdk jdk) throws Exception {
        String thread = "a name far longer than the kernel keeps";
        try (Tenant tenant = new Tenant(new Jvm(jdk, "Tenant", thread).flags("-XX:-UsePerfData"))) {
            assertTrue(BUILT.run("ps", tenant.pid()).succeeded().out().lines()
                    .anyMatch(line -> line.matches(" *" + tenant.pid() + " .* not loaded +Tenant")));

            Run run = assertRecords(BUILT, tenant);

            Attaching.assertWorked(run.samples().onThread(thread));
            Checks.assertAll(run.samples().holding("Tenant.serve"),
                    sample -> sample.stack().find("Tenant.work").orElseThrow().line() > 0);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {WITH_HSPERFDATA, "-Xrs", "-XX:+StartAttachListener", "-XX:-UseNotificationThread"})
    void aJvmWithThisFlagIsSampled(String flag) throws Exception {
        List<Jdk> all = Jdk.all();
        try (Tenant tenant = new Tenant(Tenant.on(all.get(all.size() - 1), "-XX:+IgnoreUnrecognizedVMOptions",
                "-XX:+UnlockDiagnosticVMOptions", flag))) {
            assertRecords(BUILT, tenant);
        }
    }

    /** The benchmark measures how long its thread is held up. */
    @Test
    void aJvmWithManyLibrariesAndClassesIsSampledAndNamed() throws Exception {
        try (Tenant tenant = new Tenant(new Jvm(Jdk.usual(), "Laden", 300, 50_000));
                Child record = tenant.beginRecord(BUILT, "-o", Jvm.FILE)) {
            tenant.child().await("samples", () -> BUILT.run("status", tenant.pid(), "--json").out()
                    .matches("(?s).*\"sampledTime\": \\d{10}.*"));
            Samples steps = Run.of(record.terminate().succeeded()).samples().holding("Laden.step");

            Checks.assertEnough(steps.holding("Java_Symbols_total"));
            Checks.assertShare(0.99, steps, sample -> sample.stack().holds("Laden.main"));
            assertEquals(List.of(), tenant.finish().succeeded().agentLines());
        }
    }

    @Test
    void aJvmThatWasLaunchedAMomentAgoIsWaitedFor() throws Exception {
        try (Child jvm = Tenant.on(Jdk.usual()).start()) {
            Outcome first = BUILT.run("start", jvm.pid(), "ring=on");

            // On a very busy machine the start outlasts the tool's patience.
            if (first.status() != 0) assertTrue(first.err().matches("(?s).*(still starting|not a JVM).*"), first.err());
            jvm.awaitOutput("ready");
            assertEquals("ready\n", jvm.finish().succeeded().out());
        }
    }

    @Test
    void toolsThatAttachAtOnceSendOneSignalAndStartOneRecording() throws Exception {
        try (Tenant tenant = new Tenant(Tenant.on(Jdk.usual()))) {
            List<Child> tools = new ArrayList<>();
            for (int i = 0; i < 6; i++) tools.add(BUILT.start("start", tenant.pid(), "ring=on"));
            List<Outcome> refused = new ArrayList<>();
            for (Child tool : tools) refused.add(tool.finish());
            refused.removeIf(outcome -> outcome.status() == 0);

            assertEquals(tools.size() - 1, refused.size());
            refused.forEach(outcome -> assertRefused(outcome, "already"));
            assertEquals(List.of(), tenant.litter());
            assertUnharmed(tenant);
        }
    }

    @Test
    void socketsThatACleanerOfTmpHasRemovedAreMadeAgain() throws Exception {
        try (Tenant tenant = new Tenant(Tenant.on(Jdk.usual()))) {
            BUILT.run("start", tenant.pid(), "ring=on").succeeded();
            Files.delete(Path.of("/tmp/.java_pid" + tenant.pid()));
            Files.delete(Path.of("/tmp/.sampler-" + tenant.pid()));

            assertEquals("recording", tenant.state());
            assertUnharmed(tenant);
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

    /** The tool waits some seconds for each, so all JDKs go at once. */
    @Test
    void aJvmThatIsStillStartingGetsNoSignal() throws Exception {
        Map<Tenant, Child> tools = new HashMap<>();
        try {
            for (Jdk jdk : Jdk.all()) {
                Tenant tenant = new Tenant(Tenant.on(jdk, "-Xshare:off", "-Djava.system.class.loader=Tenant$Stuck"));
                tools.put(tenant, BUILT.start("record", tenant.pid()));
            }
            for (Tenant tenant : tools.keySet()) {
                assertRefused(tools.get(tenant).finish(), "still starting");

                assertTrue(Files.notExists(Path.of("/tmp/.java_pid" + tenant.pid())));
                assertEquals("ready\n", tenant.child().output());
                assertTrue(ProcessHandle.of(tenant.pid()).isPresent());
            }
        } finally {
            tools.keySet().forEach(Tenant::close);
            tools.values().forEach(Child::close);
        }
    }

    @Test
    void aJvmThatDoesNotCatchTheSignalGetsNone() throws Exception {
        try (Tenant tenant = new Tenant(Tenant.on(Jdk.usual(), "-Xrs"))) {
            Path socket = Path.of("/tmp/.java_pid" + tenant.pid());
            tenant.child().await("its socket", () -> Files.deleteIfExists(socket));

            assertLeftAlone(BUILT, tenant, "SIGQUIT", "-Xrs");
        }
    }

    @Test
    void aStoppedJvmGetsNoSignal() throws Exception {
        try (Tenant tenant = new Tenant(Tenant.on(Jdk.usual()))) {
            Tenant.signal("STOP", tenant.pid());
            Path status = Path.of("/proc/" + tenant.pid() + "/status");
            tenant.child().await("the stop", () -> Files.readString(status).contains("(stopped)"));

            assertRefused(BUILT.run("record", tenant.pid()), "is stopped");

            Tenant.signal("CONT", tenant.pid());
            tenant.work();
            assertUnharmed(tenant);
        }
    }

    /** With the file gone and no hsperfdata, only the JVM's memory tells. */
    @OnEveryJdk
    void disabledAttachIsNamedWhateverSetIt(Jdk jdk) throws Exception {
        Path file = Files.writeString(Project.newFolder().resolve("flags"), "+DisableAttachMechanism\n");
        try (Tenant tenant = new Tenant(Tenant.on(jdk, "-XX:Flags=" + file))) {
            Files.delete(file);
            assumeTrue(canReadMemory(tenant), "this user may not read another process's memory");

            assertLeftAlone(BUILT, tenant, "attach is disabled by " + DISABLED);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"command", "variable", "file", "hsperfdata", "gone", "enabled"})
    void withoutTheRightToReadMemoryTheFlagIsFoundOutside(String source) throws Exception {
        assumeTrue(Sandbox.Kind.MOUNTS.isAllowed(), "hiding a JVM's memory takes a mount namespace");
        assumeTrue(Jdk.usual().version() > 8, "Java 8 has no argument files");
        Path file = Files.writeString(Project.newFolder().resolve("arguments"), "# none\n\"" + DISABLED + "\"\n");
        Jvm jvm = Tenant.on(Jdk.usual());
        switch (source) {
            case "command" -> jvm.flags(DISABLED);
            case "variable" -> jvm.environment("JAVA_TOOL_OPTIONS", "-Da='b c' " + DISABLED);
            case "hsperfdata" -> jvm.flags("@" + file, WITH_HSPERFDATA);
            case "enabled" -> jvm.flags("@" + file, "-XX:-DisableAttachMechanism");
            default -> jvm.flags("@" + file);
        }
        try (Tenant tenant = new Tenant(jvm)) {
            if (source.equals("hsperfdata") || source.equals("gone")) Files.delete(file);
            Installation tool = BUILT.through("unshare", "--mount", "sh", "-c",
                    "mount --bind /dev/null /proc/" + tenant.pid() + "/mem && exec \"$@\"", "sh");
            assumeTrue(tool.run("--version").status() == 0, "the kernel refuses mounts over /proc/PID/mem");

            if (source.equals("enabled")) assertRecords(tool, tenant);
            else assertLeftAlone(tool, tenant, source.equals("gone") ? "cannot tell" : "is disabled", DISABLED);
        }
    }

    @OnEveryJdk
    void disabledDynamicAgentsAreNamed(Jdk jdk) throws Exception {
        assumeTrue(jdk.version() >= 11, "the flag came with Java 9");
        try (Tenant tenant = new Tenant(Tenant.on(jdk, "-XX:-EnableDynamicAgentLoading"))) {
            assertRefused(BUILT.run("record", tenant.pid()), "-XX:+EnableDynamicAgentLoading");

            assertEquals("", tenant.child().errors());
            assertUnharmed(tenant);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anAgentFromStartUpIsReachedWithAttachDisabled(boolean hasOwnFolder) throws Exception {
        Path folder = Files.createDirectory(Project.newFolder().resolve("a b"));
        try (Tenant tenant = new Tenant(Tenant.on(Jdk.usual(), DISABLED)
                .agent("start=off,quiet" + (hasOwnFolder ? ",control=" + folder : "")))) {
            assertEquals("idle", tenant.state());
            assertRefused(BUILT.run("dump", tenant.pid()), "sampler start " + tenant.pid() + " ring=on");

            assertRecords(BUILT, tenant);
        }
    }

    @Test
    void anAgentWithoutASocketIsExplained() throws Exception {
        try (Tenant tenant = new Tenant(Tenant.on(Jdk.usual()).agent("start=off,control=off"))) {
            assertRefused(BUILT.run("record", tenant.pid()), "has control=off; restart");
        }
    }

    @Test
    void aSecondStartOrCopyLeavesTheFirstRecordingUnharmed() throws Exception {
        Installation second = Installation.copy();
        try (Tenant tenant = new Tenant(Tenant.on(Jdk.usual()))) {
            Outcome first = BUILT.run("start", tenant.pid(), Tenant.OPTIONS, "file=" + Jvm.FILE).succeeded();
            assertRefused(BUILT.run("start", tenant.pid()), "already");
            assertRefused(BUILT.run("record", tenant.pid(), "java=1ms"), "already", "leave out the options");
            assertRefused(second.run("start", tenant.pid()), "already");
            Child.run("jattach", tenant.pid(), "load", second.library(), true, "interval=1ms");
            assertContains(tenant.child().errors(), "already");
            assertContains(Files.readString(Path.of("/proc/" + tenant.pid() + "/maps")), second.library().toString());

            tenant.work();
            second.run("stop", tenant.pid()).succeeded();

            Attaching.assertWorked(Run.of(first).samples());
        }
    }

    @OnEveryJdk
    void aGlibcThatIsTooOldIsNamed(Jdk jdk) throws Exception {
        Installation newer = Installation.copy();
        String bytes = Files.readString(newer.library(), StandardCharsets.ISO_8859_1);
        Files.writeString(newer.library(), bytes.replaceFirst("GLIBC_2\\.\\d\\d\0", "GLIBC_2.99\0"),
                StandardCharsets.ISO_8859_1);
        try (Tenant tenant = new Tenant(Tenant.on(jdk))) {
            assertRefused(newer.run("record", tenant.pid()), "runs on glibc 2.", "needs 2.99", "build sampler");

            assertUnharmed(tenant);
        }
    }

    @Test
    void muslIsNamed() throws Exception {
        try (Tenant tenant = new Tenant(new Jvm(Jdk.usual(), "Musl"))) {
            assertLeftAlone(BUILT, tenant, "musl", "glibc");
        }
    }

    @Test
    void aMissingLibraryIsNamedBeforeAnySignal() throws Exception {
        Installation half = Installation.copy();
        Files.delete(half.library());
        try (Tenant tenant = new Tenant(Tenant.on(Jdk.usual()))) {
            assertLeftAlone(half, tenant, half.library().toString());
        }
    }

    @Test
    void onlyCommandsThatBeginARecordingLoadTheAgent() throws Exception {
        try (Tenant tenant = new Tenant(Tenant.on(Jdk.usual()))) {
            assertEquals("not loaded", tenant.state());
            for (String command : List.of("stop", "dump", "stream")) {
                assertRefused(BUILT.run(command, tenant.pid()), "is not being sampled");
            }
            assertRefused(BUILT.run("dump", tenant.pid()), "sampler start " + tenant.pid() + " ring=on");

            assertFalse(Files.exists(Path.of("/tmp/.java_pid" + tenant.pid())));
        }
    }

    private static boolean canReadMemory(Tenant tenant) throws Exception {
        return Child.run("head", "-c0", "/proc/" + tenant.pid() + "/mem").status() == 0;
    }
}
