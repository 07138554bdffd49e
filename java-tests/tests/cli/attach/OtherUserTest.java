package tests.cli.attach;

import static harness.Installation.BUILT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static tests.support.AttachChecks.assertLeftAlone;
import static tests.support.AttachChecks.assertRecords;
import static tests.support.AttachChecks.assertRefused;
import static tests.support.AttachChecks.assertUnharmed;
import static tests.support.Checks.assertContains;
import static tests.support.Checks.assertNoSocketSince;

import harness.AttachTarget;
import harness.Child;
import harness.Installation;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Project;
import harness.Run;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tests.support.AttachChecks;

/** The tool and the JVM as different users, and files that are in the way. */
class OtherUserTest {
    private static final int NOBODY = 65534;

    @BeforeEach
    void onlyAsRoot() {
        AttachChecks.assumeRoot();
    }

    @Test
    void anotherUsersJvmIsListedButRefused() throws Exception {
        Installation tool = Installation.copy().asNobody();
        try (AttachTarget target = new AttachTarget(AttachTarget.on(Jdk.usual()).agent("ring=on,quiet"))) {
            assertTrue(tool.run("ps", target.pid()).succeeded().out().lines()
                    .anyMatch(line -> line.matches(" *" + target.pid() + " +root +unknown +AttachTarget")));
            assertRefused(tool.run("stop", target.pid()), "belongs to the user root");
            assertEquals("recording", target.state());
            assertLeftAlone(tool, target, "belongs to the user root", "as root");
        }
    }

    /** The oldest JDK takes no connection from root itself. */
    @Test
    void rootRecordsAUsersJvmThatCannotReadTheLibraryAndOwnsTheOutput() throws Exception {
        Installation tool = Installation.copy();
        Child.run("chmod", "700", tool.home()).succeeded();
        Instant start = Instant.now();
        try (AttachTarget target = new AttachTarget(AttachTarget.on(Jdk.all().get(0)).unprivileged())) {
            tool.run("record", target.pid(), "-d", "10ms").succeeded();
            Matcher copy = Pattern.compile("(/\\S+)/libsampler.so")
                    .matcher(Files.readString(Path.of("/proc/" + target.pid() + "/maps")));
            assertTrue(copy.find() && Files.notExists(Path.of(copy.group(1))));

            Run run = assertRecords(tool, target);

            assertEquals(0, Files.getAttribute(run.file(), "unix:uid"));
            assertNoSocketSince(start, target.pid());
        }
    }

    @Test
    void rootWithoutTheRightToTraceStillAttaches() throws Exception {
        try (AttachTarget target = new AttachTarget(AttachTarget.on(Jdk.usual()).unprivileged())) {
            assertRecords(BUILT.through("setpriv", "--bounding-set=-sys_ptrace"), target);
        }
    }

    @Test
    void aUserRecordsTheirOwnJvm() throws Exception {
        try (AttachTarget target = new AttachTarget(AttachTarget.on(Jdk.usual()).unprivileged())) {
            assertRecords(Installation.copy().asNobody(), target);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void rootWritesThroughNoLinkInTheTriggersPlace(boolean victimExists) throws Exception {
        Path victim = Project.newFolder().resolve("victim");
        if (victimExists) Files.writeString(victim, "precious");
        try (AttachTarget target = new AttachTarget(AttachTarget.on(Jdk.usual()).unprivileged())) {
            Path link = plant("/tmp/.attach_pid" + target.pid(), victim);
            try {
                assertRefused(BUILT.run("record", target.pid()), link + " is in the way");
            } finally {
                Files.delete(link);
            }

            assertEquals(victimExists, Files.exists(victim));
            if (victimExists) assertEquals("precious", Files.readString(victim));
            assertUnharmed(target);
        }
    }

    @Test
    void rootConnectsThroughNoLinkInASocketsPlace() throws Exception {
        Path decoy = Project.newFolder().resolve("socket");
        try (ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
                AttachTarget target = new AttachTarget(AttachTarget.on(Jdk.usual()).unprivileged())) {
            server.bind(UnixDomainSocketAddress.of(decoy)).configureBlocking(false);
            plant("/tmp/.sampler-" + target.pid(), decoy);
            plant("/tmp/.java_pid" + target.pid(), decoy);

            assertRefused(BUILT.run("record", target.pid()), "is not its own socket");

            assertNull(server.accept());
            assertUnharmed(target);
        }
    }

    @Test
    void aSocketOfTheSameUserButAnotherProcessIsNotTakenForTheAgents() throws Exception {
        try (AttachTarget other = new AttachTarget(AttachTarget.on(Jdk.usual()).agent("ring=on,quiet"));
                AttachTarget target = new AttachTarget(AttachTarget.on(Jdk.usual()))) {
            Files.createSymbolicLink(Path.of("/tmp/.sampler-" + target.pid()), Path.of(".sampler-" + other.pid()));

            assertRefused(BUILT.run("stop", target.pid()), "is not being sampled");
            assertRecords(BUILT, target);

            assertEquals("recording", other.state());
        }
    }

    @Test
    void aStrangersTriggerInTheWorkingFolderIsNamed() throws Exception {
        try (AttachTarget target = new AttachTarget(AttachTarget.on(Jdk.usual()))) {
            Path trigger = Files.createFile(target.child().folder().resolve(".attach_pid" + target.pid()));
            Files.setAttribute(trigger, "unix:uid", NOBODY);

            assertLeftAlone(BUILT, target, trigger.getFileName() + " in its working folder");
        }
    }

    @Test
    void theControlSocketIsClosedToOtherUsersEvenIfItsModeIsOpened() throws Exception {
        try (AttachTarget target = new AttachTarget(AttachTarget.on(Jdk.usual()).agent("ring=on,quiet"))) {
            Path socket = Path.of("/tmp/.sampler-" + target.pid());
            Jvm stranger = new Jvm(Jdk.host(), "ControlClient", socket, "stop").unprivileged();

            assertContains(stranger.run().err(), "Permission denied");
            Files.setAttribute(socket, "unix:mode", 0666);
            assertContains(stranger.run().out(), "only the JVM's user and root");

            assertEquals("recording", target.state());
        }
    }

    @Test
    void rootWritesItsOutputThroughNoLinkOfAnotherUser() throws Exception {
        Path victim = Files.writeString(Project.newFolder().resolve("victim"), "precious");
        Path output = victim.resolveSibling(Jvm.FILE);
        try (AttachTarget target = new AttachTarget(AttachTarget.on(Jdk.usual()).unprivileged());
                Child record = target.beginRecord(BUILT, "-o", output)) {
            plant(output.toString(), victim);

            assertRefused(BUILT.run("record", target.pid(), "-o", output), "another user's link");
            Outcome late = record.terminate();

            assertEquals("precious", Files.readString(victim));
            assertContains(late.err(), "another user's link", "the recording is kept");
        }
    }

    /** A link's access time tells whether it was followed. */
    @Test
    void statusFollowsNoPathThatTheJvmNames() throws Exception {
        try (AttachTarget target = new AttachTarget(AttachTarget.on(Jdk.usual()).unprivileged())) {
            Path link = plant(target.child().folder() + "/link", Path.of("."));
            BUILT.run("start", target.pid(), "file=" + link.resolve(Jvm.FILE)).succeeded();
            BUILT.run("stop", target.pid()).succeeded();
            FileTime never = FileTime.fromMillis(0);
            Files.setAttribute(link, "lastAccessTime", never, LinkOption.NOFOLLOW_LINKS);

            assertContains(BUILT.run("status", target.pid()).succeeded().out(), link.resolve(Jvm.FILE) + "\n");

            assertEquals(never, Files.getAttribute(link, "lastAccessTime", LinkOption.NOFOLLOW_LINKS));
            assertTrue(Files.exists(link));
            assumeFalse(never.equals(Files.getAttribute(link, "lastAccessTime", LinkOption.NOFOLLOW_LINKS)),
                    "this file system keeps no access times");
        }
    }

    /** Creates a symbolic link that the JVM's user owns. */
    private static Path plant(String path, Path target) throws Exception {
        return Files.setAttribute(Files.createSymbolicLink(Path.of(path), target), "unix:uid", NOBODY,
                LinkOption.NOFOLLOW_LINKS);
    }
}
