package tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tests.Attaching.assertLeftAlone;
import static tests.Attaching.assertRecords;
import static tests.Attaching.assertRefused;
import static tests.Attaching.assertUnharmed;
import static tests.Checks.assertContains;

import harness.Child;
import harness.Installation;
import harness.Jvm;
import harness.Outcome;
import harness.Project;
import harness.Recording;
import harness.Sandbox;
import harness.Sandbox.Kind;
import harness.Tenant;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** JVMs in namespaces of their own, which see neither our library nor libunwind. */
class ContainerTest {
    private Installation tool;

    @BeforeEach
    void install() throws Exception {
        tool = Installation.copy();
    }

    @ParameterizedTest
    @CsvSource({
        // The JVM's place, its /tmp, its other temporary folders, its user, the tool's user.
        "CONTAINER, rw, ro, root, root",
        "CONTAINER, rw, ro, nobody, root",
        "CONTAINER, noexec, rw, root, root",
        "CONTAINER, noexec, ro, nobody, root",
        "ROOTLESS, noexec, ro, root, nobody",
        "ROOTLESS, noexec, ro, root, root",
        "MOUNTS, noexec, ro, nobody, nobody"})
    void theOutputLandsOnOurSideAndNothingStays(Kind kind, String tmp, String others, String user, String caller)
            throws Exception {
        Jvm jvm = sandboxed(kind, tmp, others);
        try (Tenant tenant = new Tenant(user.equals("nobody") ? jvm.unprivileged() : jvm)) {
            Installation theirs = caller.equals("nobody") ? tool.asNobody() : tool;
            Path mounts = Path.of("/proc/" + tenant.pid() + "/mountinfo");
            String before = Files.readString(mounts);
            assertTrue(Files.notExists(tenant.inside(tool.library().toString())));

            theirs.run("record", tenant.pid(), "-d", "10ms").succeeded();

            assertEquals(before, Files.readString(mounts));
            assertRecords(theirs, tenant);
        }
    }

    @Test
    void aReadOnlyTmpIsNamedAndNoSignalIsSent() throws Exception {
        try (Tenant tenant = new Tenant(sandboxed(Kind.CONTAINER, "ro", "rw"))) {
            assertLeftAlone(tool, tenant, "Read-only", "/tmp", "-agentpath", "control=");
        }
    }

    @Test
    void aReadOnlyTmpIsNoObstacleIfTheJvmListensAlready() throws Exception {
        try (Tenant tenant = new Tenant(sandboxed(Kind.CONTAINER, "rw", "rw").flags("-XX:+StartAttachListener"))) {
            tenant.child().await("its socket", () -> Files.exists(tenant.inside("/tmp/.java_pid1")));
            Child.run("nsenter", "--all", "--target", tenant.pid(), "mount", "-o", "remount,bind,ro", "/tmp")
                    .succeeded();

            // The sandbox hides liblzma, which the tool needs too.
            Path libraries = Project.newFolder();
            Child.run("sh", "-c", "cp /usr/lib/*/liblzma.so.5 " + libraries).succeeded();
            Outcome ps = tool.through("nsenter", "--all", "--target", tenant.pid(), "env", "LD_LIBRARY_PATH="
                    + libraries)
                    .run("ps").succeeded();
            assertEquals("PID USER SAMPLER MAIN 1 root not loaded Tenant", ps.out().strip().replaceAll("\\s+", " "));
            assertRecords(tool, tenant);
        }
    }

    @Test
    void withNowhereToRunCodeFromTheWayRoundIsNamed() throws Exception {
        try (Tenant tenant = new Tenant(sandboxed(Kind.CONTAINER, "noexec", "ro").unprivileged())) {
            assertRefused(tool.asNobody().run("record", tenant.pid()), "noexec", "as root");

            assertEquals(List.of(), tenant.litter());
            assertUnharmed(tenant);
        }
    }

    @Test
    void aFileIsTheJvmsToWriteAndItsPlaceIsToldFromOurSide() throws Exception {
        try (Tenant tenant = new Tenant(sandboxed(Kind.CONTAINER, "rw", "ro"));
                Child relative = tool.through("env", "--chdir=/tmp").start("start", tenant.pid(), "file=a.jfr")) {
            assertRefused(relative.finish(), "file=a.jfr", "cannot see /tmp");

            Outcome start = tool.run("start", tenant.pid(), Tenant.OPTIONS, "file=/tmp/a.jfr").succeeded();
            tenant.work();
            tool.run("stop", tenant.pid()).succeeded();

            assertContains(start.out(), "/tmp/a.jfr", tenant.inside("").toString());
            Path copy = Files.copy(tenant.inside("/tmp/a.jfr"), start.folder().resolve("copy.jfr"));
            Attaching.assertWorked(Recording.read(copy).samples());
        }
    }

    private Jvm sandboxed(Kind kind, String tmp, String others) throws Exception {
        assumeTrue(kind.isAllowed(), "takes root, and the right to make namespaces");
        return Sandbox.tenant(kind, tool, tmp, others);
    }
}
