package tests.cli.commands;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertContains;

import harness.AttachTarget;
import harness.Child;
import harness.Installation;
import harness.Jdk;
import harness.Jvm;
import harness.Nobody;
import harness.Outcome;
import harness.Project;
import harness.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import tests.support.AttachChecks;
import tests.support.OnEveryJdk;

/** `sampler doctor` finds the problems that each test sets up, and leaves the JVM alone. */
class DoctorTest {
    @OnEveryJdk
    void aPlainJvmIsExaminedWithoutAnAttach(Jdk jdk) throws Exception {
        try (AttachTarget target = new AttachTarget(AttachTarget.on(jdk).sharingCounters())) {
            Outcome doctor = Tool.run("doctor", target.pid()).succeeded();

            assertContains(about("jvm", doctor), "ok", "Java " + (jdk.version() == 8 ? "1.8" : jdk.version()));
            assertContains(about("flags", doctor), "limits", "remedy: ", "-XX:+DebugNonSafepoints");
            assertContains(about("attach", doctor), jdk.version() >= 21 ? "-XX:+EnableDynamicAgentLoading" : "ok");
            for (String topic : List.of("signals", "descriptors", "glibc", "agent")) {
                assertTrue(about(topic, doctor).startsWith("ok"), doctor::toString);
            }
            assertEquals("", about("counters", doctor) + about("dumpable", doctor));
            assertFalse(Files.readString(Path.of("/proc/" + target.pid() + "/maps")).contains("libsampler"));
            assertTrue(Files.notExists(target.inside("/tmp/.java_pid" + target.pid())));
            AttachChecks.assertUnharmed(target);
        }
    }

    @Test
    void eachPlantedFaultGetsItsRemedy() throws Exception {
        Path folder = Project.newFolder();
        Path stripped = Files.copy(Project.PROGRAMS.resolve("libstripped.so"), folder.resolve("libbare.so"));
        Path gone = Files.copy(stripped, folder.resolve("libgone.so"));
        try (AttachTarget target =
                new AttachTarget(AttachTarget.on(Jdk.usual(), "-XX:+DisableAttachMechanism", "-Xcheck:jni", "-Xint")
                .through("prlimit", "--sigpending=10", "--nofile=30")
                .environment("LD_PRELOAD", stripped + ":" + gone))) {
            Files.delete(gone);
            Outcome doctor = Tool.run("doctor", target.pid());

            assertEquals(1, doctor.status(), doctor::toString);
            assertContains(about("attach", doctor), "blocks", "DisableAttachMechanism", "remedy: restart");
            assertContains(about("flags", doctor), "drop -Xcheck:jni", "drop -Xint");
            assertContains(about("signals", doctor), "limit of 10 ", "ulimit -i");
            assertContains(about("descriptors", doctor), "of 30 are in use", "ulimit -n");
            assertContains(about("counters", doctor), "PerfDisableSharedMem");
            String symbols = about("symbols", doctor);
            assertTrue(symbols.lines().anyMatch(line -> line.matches("limits.*libbare.so.*: stripped, so.*")), symbols);
            assertContains(symbols, "libgone.so: deleted");
            assertContains(Tool.run("doctor", target.pid(), "--json").out(), "\"grade\": \"blocks\"",
                    "\"remedy\": \"drop -Xint\"");
        }
    }

    @Test
    void aLoadedAgentNeedsNoAttachAndHasSetItsFlag() throws Exception {
        try (AttachTarget target =
                new AttachTarget(AttachTarget.on(Jdk.usual(), "-XX:+DisableAttachMechanism").agent("start=off"))) {
            Outcome doctor = Tool.run("doctor", target.pid()).succeeded();
            assertContains(about("attach", doctor), "ok", "loaded, and idle");
            assertTrue(about("flags", doctor).startsWith("ok"), doctor::toString);
        }
    }

    @Test
    void codeFromBeforeAnAttachStaysInexact() throws Exception {
        try (AttachTarget target = new AttachTarget(AttachTarget.on(Jdk.usual()))) {
            Tool.run("start", target.pid()).succeeded();

            assertContains(about("flags", Tool.run("doctor", target.pid())), "limits", "DebugNonSafepoints was off");
        }
    }

    @Test
    void anAgentThatCannotBeReachedBlocks() throws Exception {
        try (AttachTarget target = new AttachTarget(AttachTarget.on(Jdk.usual()).agent("start=off,control=off"))) {
            assertContains(about("attach", Tool.run("doctor", target.pid())), "blocks", "control=off");
        }
    }

    @Test
    void theTimersOfTheUsersOtherJvmsCount() throws Exception {
        try (Child other = new Jvm(Jdk.usual(), "IdleThreads", 600, 200, 1000).sampled("").start();
                AttachTarget target =
                        new AttachTarget(AttachTarget.on(Jdk.usual()).through("prlimit", "--sigpending=200"))) {
            other.await("its timers", () -> Files.readString(Path.of("/proc/" + other.pid() + "/timers"))
                    .split("signal:").length > 100);

            assertContains(about("signals", Tool.run("doctor", target.pid())), "blocks", "only 0 threads");
        }
    }

    @Test
    void perfIsJudgedAsTheKernelJudgesIt() throws Exception {
        boolean allowed = new Jvm(Jdk.usual(), "Perf").unprivileged().run().succeeded().number("allowed") == 1;
        Installation tool = Installation.copy();
        Outcome doctor = (Nobody.weAreRoot() ? tool.asNobody() : tool).run("doctor").succeeded();
        assertContains(about("perf", doctor), allowed ? "allowed" : "refused");
        assertContains(about("tick", doctor), " ms (HZ=");

        Outcome filtered = Child.run("env", "LD_PRELOAD=" + Project.PROGRAMS.resolve("libnoperf.so"), Project.TOOL,
                "doctor").succeeded();
        assertContains(about("perf", filtered), "limits", "refused (Operation not permitted)", "remedy: ");
    }

    @Test
    void aSandboxThatClaimsATickOfOneNanosecondIsNotBelieved() throws Exception {
        Outcome sandboxed = Child.run("env", "LD_PRELOAD=" + Project.PROGRAMS.resolve("libfine_clock.so"),
                Project.TOOL, "doctor").succeeded();

        assertEquals(about("tick", Tool.run("doctor")), about("tick", sandboxed));
    }

    @Test
    void aToolWithoutItsAgentSaysSo() throws Exception {
        Installation tool = Installation.copy();
        Files.delete(tool.library());
        Outcome doctor = tool.run("doctor");
        assertEquals(1, doctor.status(), doctor::toString);
        assertContains(about("agent", doctor), "blocks", "side by side");
    }

    /** The findings on a topic, with their remedies. */
    private static String about(String topic, Outcome doctor) {
        return Pattern.compile("(?m)^\\w+ +" + topic + " .*\n( +remedy: .*\n)?").matcher(doctor.out()).results()
                .map(MatchResult::group).collect(Collectors.joining());
    }
}
