package tests.agent.base;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertContains;
import static tests.support.Checks.assertEnough;

import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Project;
import harness.Recording;
import harness.ResourceUsage;
import harness.Run;
import harness.RunningJvm;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tests.support.OnEveryJdk;
import tests.support.Streams;

/** The application closes descriptors and reuses their numbers, or someone removes the control socket's file. */
class DescriptorTest {
    private static final String OPTIONS = "interval=4ms,wait=4ms,flush=50ms,thread=work+afterwards+main";

    private static void detach(RunningJvm jvm) throws Exception {
        jvm.awaitMore("samples", 10);
        Files.createFile(jvm.file("detach"));
        jvm.child().awaitOutput("detached");
        jvm.awaitMore("sampledTime", 400_000_000);
    }

    @OnEveryJdk
    void theApplicationsFilesStayItsOwnAndEveryOutputGoesOn(Jdk jdk) throws Exception {
        assertUnharmed(new Jvm(jdk, "Daemon", 3));
    }

    @Test
    void theApplicationsFilesStayItsOwnOnAKernelWithoutCloseRange() throws Exception {
        assertUnharmed(new Jvm(Jdk.usual(), "Daemon", 3).filtered("old"));
    }

    private static void assertUnharmed(Jvm daemon) throws Exception {
        try (RunningJvm jvm = new RunningJvm(daemon.sampled(OPTIONS + ",stream=live"));
                Child reader = Streams.shell("exec $0 stream " + jvm.child().pid() + " >streamed.jfr")) {
            jvm.child().await("the reader", () -> jvm.status("readers") == 1);
            detach(jvm);
            jvm.tool("stop");
            reader.finish().succeeded();
            Run run = jvm.finish();

            assertEquals(0, run.number("harmed"));
            assertEquals(0, run.recording().health("dropped.*"));
            assertEnough(run.samples().onThread("afterwards"));
            assertTrue(run.blocked().onThread("main").holding("readBytes").nanos() > 0, run.blocked()::toString);
            assertEnough(Recording.read(reader.folder().resolve("streamed.jfr")).samples().onThread("afterwards"));
            assertEnough(Streams.readEach(Streams.recordingsIn(jvm.file("live"))).onThread("afterwards"));
        }
    }

    @Test
    void outputToAFifoGoesOnAfterTheApplicationClosesDescriptors() throws Exception {
        try (Child reader = Streams.shell("mkfifo pipe && echo made && exec cat pipe >piped.jfr")) {
            reader.awaitOutput("made");
            try (RunningJvm jvm = new RunningJvm(new Jvm(Jdk.usual(), "Daemon", 3)
                    .agent(OPTIONS + ",file=" + reader.folder().resolve("pipe")))) {
                detach(jvm);

                assertEquals(0, jvm.child().finish().succeeded().number("harmed"));
                reader.finish().succeeded();
                assertEnough(Recording.read(reader.folder().resolve("piped.jfr")).samples().onThread("afterwards"));
            }
        }
    }

    @Test
    void noMessageGoesToAFileThatTookTheNumberOfStandardError() throws Exception {
        try (RunningJvm jvm = new RunningJvm(new Jvm(Jdk.usual(), "Daemon", 2).sampled(OPTIONS))) {
            detach(jvm);
            Path second = Files.readSymbolicLink(Path.of("/proc/" + jvm.child().pid() + "/fd/2"));
            assertContains(second.toString(), "ledger");
            jvm.tool("stop");

            assertEquals(0, jvm.finish().number("harmed"));
        }
    }

    @Test
    void noMessageGoesToAFileThatReplacedStandardErrorBeforeTheAttach() throws Exception {
        Jvm daemon = new Jvm(Jdk.usual(), "Daemon", 2);
        // Or the JVM itself writes a warning about the attach there.
        if (Jdk.usual().version() >= 21) daemon.flags("-XX:+EnableDynamicAgentLoading");
        try (RunningJvm jvm = new RunningJvm(daemon)) {
            Files.createFile(jvm.file("detach"));
            jvm.child().awaitOutput("detached");
            jvm.tool("start", "calls=no.such.Class,file=" + jvm.file(Jvm.FILE));
            assertContains(jvm.tool("status").out(), "matches no method");
            jvm.tool("stop");

            assertEquals(0, jvm.finish().number("harmed"));
        }
    }

    /**
     * If the agent's table had a copy of an application's descriptor, the file would stay open after the application
     * closed it, and the reader of a pipe would wait for ever.
     */
    @ParameterizedTest
    @ValueSource(strings = {"new", "old"})
    void neitherSideHasADescriptorOfTheOther(String variant) throws Exception {
        try (RunningJvm jvm = new RunningJvm(new Jvm(Jdk.usual(), "Daemon", 3).filtered(variant))) {
            long pid = jvm.child().pid();
            Child.run("jattach", pid, "properties").succeeded();
            List<Path> before = ResourceUsage.filesOfApplication(pid);
            jvm.tool("start", OPTIONS + ",file=" + jvm.file(Jvm.FILE) + ",stream=" + jvm.file("live"));
            jvm.awaitMore("samples", 10);

            // The JVM opens its cgroup's files now and then.
            jvm.child().await("only " + before, () -> before.containsAll(ResourceUsage.filesOfApplication(pid)));
            List<Path> ours = ResourceUsage.filesOfAgent(pid);
            assertTrue(ours.contains(jvm.file(Jvm.FILE)), ours::toString);
            assertEquals(List.of(), ours.stream().filter(before::contains).toList());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"start=off", "ring=on"})
    void aSocketThatIsRemovedComesBackWithItsFolder(String options) throws Exception {
        Path folder = Files.createDirectories(Project.newFolder().resolve("a/b"));
        try (RunningJvm jvm = new RunningJvm(new Jvm(Jdk.usual(), "Daemon", 3).agent(options + ",control=" + folder)
                .flags("-XX:+DisableAttachMechanism"))) {
            Path socket = folder.resolve(".sampler-" + jvm.child().pid());
            Files.delete(socket);
            jvm.child().await("the socket", () -> Files.exists(socket));
            Child.run("rm", "-r", folder.getParent()).succeeded();

            assertContains(jvm.tool("record", "-d", "300ms").out(), "Split.mix");
            jvm.child().terminate();
            assertTrue(Files.notExists(socket));
        }
    }
}
