package tests.cli.attach;

import static org.junit.jupiter.api.Assertions.assertEquals;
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
import harness.Jvm;
import harness.Outcome;
import harness.Project;
import harness.Recording;
import harness.Sandbox;
import harness.Sandbox.Kind;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tests.support.AttachChecks;

/** JVMs in namespaces of their own, which see neither our library nor the system's libunwind. */
class ContainerTest {
    private Installation tool;

    @BeforeEach
    void install() throws Exception {
        tool = Installation.copy();
    }

    @ParameterizedTest
    @CsvSource({
        // The kind of sandbox, the mount options of /tmp and of the other temporary folders, the JVM's user, and the
        // tool's user.
        "CONTAINER, rw, ro, root, root",
        "CONTAINER, rw, ro, nobody, root",
        "CONTAINER, noexec, rw, root, root",
        "CONTAINER, noexec, ro, nobody, root",
        "ROOTLESS, noexec, ro, root, nobody",
        "ROOTLESS, noexec, ro, root, root",
        "MOUNTS, noexec, ro, nobody, nobody"})
    void theOutputIsWrittenOutsideTheContainerAndNothingStaysInside(Kind kind, String tmp, String others, String user,
            String caller)
            throws Exception {
        Jvm jvm = sandboxed(kind, tmp, others);
        try (AttachTarget target = new AttachTarget(user.equals("nobody") ? jvm.unprivileged() : jvm)) {
            Installation theirs = caller.equals("nobody") ? tool.asNobody() : tool;
            Path mounts = Path.of("/proc/" + target.pid() + "/mountinfo");
            String before = Files.readString(mounts);
            assertTrue(Files.notExists(target.inside(tool.library().toString())));

            theirs.run("record", target.pid(), "-d", "10ms").succeeded();

            assertEquals(before, Files.readString(mounts));
            assertRecords(theirs, target);
        }
    }

    @Test
    void aReadOnlyTmpIsNamedAndNoSignalIsSent() throws Exception {
        try (AttachTarget target = new AttachTarget(sandboxed(Kind.CONTAINER, "ro", "rw"))) {
            assertLeftAlone(tool, target, "Read-only", "/tmp", "-agentpath", "control=");
        }
    }

    @Test
    void aReadOnlyTmpIsNoObstacleIfTheJvmListensAlready() throws Exception {
        try (AttachTarget target =
                new AttachTarget(sandboxed(Kind.CONTAINER, "rw", "rw").flags("-XX:+StartAttachListener"))) {
            target.child().await("its socket", () -> Files.exists(target.inside("/tmp/.java_pid1")));
            Child.run("nsenter", "--all", "--target", target.pid(), "mount", "-o", "remount,bind,ro", "/tmp")
                    .succeeded();

            // The sandbox hides liblzma, which the tool needs too.
            Path libraries = Project.newFolder();
            Child.run("sh", "-c", "cp /usr/lib/*/liblzma.so.5 " + libraries).succeeded();
            Outcome ps = tool.through("nsenter", "--all", "--target", target.pid(), "env", "LD_LIBRARY_PATH="
                    + libraries)
                    .run("ps").succeeded();
            assertEquals("PID USER SAMPLER MAIN 1 root not loaded AttachTarget",
                    ps.out().strip().replaceAll("\\s+", " "));
            assertRecords(tool, target);
        }
    }

    @Test
    void withOnlyNoexecMountsTheRemedyIsNamed() throws Exception {
        try (AttachTarget target = new AttachTarget(sandboxed(Kind.CONTAINER, "noexec", "ro").unprivileged())) {
            assertRefused(tool.asNobody().run("record", target.pid()), "noexec", "as root");

            assertEquals(List.of(), target.leftoverFiles());
            assertUnharmed(target);
        }
    }

    @Test
    void theJvmWritesItsFileInsideAndTheToolPrintsThePathFromOutside() throws Exception {
        try (AttachTarget target = new AttachTarget(sandboxed(Kind.CONTAINER, "rw", "ro"));
                Child relative = tool.through("env", "--chdir=/tmp").start("start", target.pid(), "file=a.jfr")) {
            assertRefused(relative.finish(), "file=a.jfr", "cannot see /tmp");

            Outcome start = tool.run("start", target.pid(), AttachTarget.OPTIONS, "file=/tmp/a.jfr").succeeded();
            target.work();
            tool.run("stop", target.pid()).succeeded();

            assertContains(start.out(), "/tmp/a.jfr", target.inside("").toString());
            Path copy = Files.copy(target.inside("/tmp/a.jfr"), start.folder().resolve("copy.jfr"));
            AttachChecks.assertWorked(Recording.read(copy).samples());
        }
    }

    private Jvm sandboxed(Kind kind, String tmp, String others) throws Exception {
        assumeTrue(kind.isAllowed(), "takes root, and the right to make namespaces");
        return Sandbox.target(kind, tool, tmp, others);
    }
}
