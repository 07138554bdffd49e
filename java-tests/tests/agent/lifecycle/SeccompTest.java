package tests.agent.lifecycle;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tests.support.Checks.assertContains;
import static tests.support.Checks.assertEnough;
import static tests.support.Checks.assertOneAgentLine;

import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Project;
import harness.ResourceUsage;
import harness.Run;
import harness.RunningJvm;
import harness.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tests.support.OnEveryJdk;

/** A seccomp filter that kills for any system call that is not on its list: see programs/allowlist.c. */
class SeccompTest {
    private static String everything(Jdk jdk) {
        return "interval=1ms,wait=1ms,ring=on,flush=50ms,slow=1ms,counters=50ms,lock=1us,calls=Waits*"
                + (jdk.version() >= 11 ? ",alloc=1kb,live" : "");
    }

    private static Jvm busy(Jdk jdk, String variant) {
        return new Jvm(jdk, "WaitsUntilEof", "computeAndPoll", "park").sharingCounters().filtered(variant)
                .through("prlimit", "--core=unlimited");
    }

    @OnEveryJdk
    void everyFeatureWorksFromTheStartAndPerfIsLeftAlone(Jdk jdk) throws Exception {
        try (RunningJvm jvm = new RunningJvm(busy(jdk, "").sampled(everything(jdk) + ",stream=live"))) {
            controlAndFinish(jvm);
        }
    }

    @OnEveryJdk
    void everyFeatureWorksAfterAnAttach(Jdk jdk) throws Exception {
        try (RunningJvm jvm = new RunningJvm(busy(jdk, ""))) {
            Run first = Run.of(jvm.tool("record", "interval=1ms", "-d", "500ms", "-o", Jvm.FILE));
            assertTrue(first.wall().holding("Native.pollInterrupted").nanos() > 0, first.wall()::toString);
            jvm.tool("start", everything(jdk) + ",file=" + jvm.file("a-%t-%h.jfr") + ",rotate=100ms,keep=1");
            jvm.awaitMore("samples", 200);
            jvm.tool("stop");
            jvm.tool("start", everything(jdk) + ",file=" + jvm.file(Jvm.FILE));
            controlAndFinish(jvm);
        }
    }

    private static void controlAndFinish(RunningJvm jvm) throws Exception {
        jvm.awaitMore("sampledTime", 100_000_000);
        assertContains(jvm.tool("status").out(), "Seccomp", "posix", "perf is not used", "seccomp filter");
        assertContains(jvm.tool("doctor").out(), "the agent does without perf");
        jvm.tool("counters", "--by", "thread");
        jvm.tool("calls");
        jvm.tool("set", "interval=2ms,calls=off");
        assertEnough(jvm.dump().wall());
        Files.delete(Path.of("/tmp/.sampler-" + jvm.child().pid()));
        jvm.tool("stop");
        Run run = jvm.finish();

        assertEnough(run.wall().holding("Java_Native_pollInterrupted"));
        assertEquals(0, run.recording().health("incompleteNative"));
        try (Stream<Path> files = Files.list(run.outcome().folder())) {
            assertFalse(files.anyMatch(file -> file.getFileName().toString().startsWith("core")));
        }
    }

    @Test
    void askingForPerfCostsOneWarningAtStartUpAndIsRefusedLater() throws Exception {
        try (RunningJvm jvm = new RunningJvm(busy(Jdk.usual(), "").sampled("timer=perf,quiet"))) {
            jvm.tool("stop");
            Outcome refusal = Tool.run("start", jvm.child().pid());

            assertEquals(1, refusal.status());
            assertContains(refusal.err(), "timer=perf", "seccomp filter");
            assertOneAgentLine(jvm.finish().outcome(), "timer=perf", "seccomp filter", "goes on");
        }
    }

    @Test
    void perfIsUsedWhereTheFilterAllowsIt() throws Exception {
        assumePerfCanBeTried();
        try (RunningJvm jvm = new RunningJvm(busy(Jdk.usual(), "perf").sampled("interval=500us"))) {
            jvm.child().await("perf", () -> ResourceUsage.of(jvm.child().pid()).perfEvents() > 0);

            assertEquals("perf", jvm.finish().recording().settings().getString("timer"));
        }
    }

    @Test
    void aFilterThatComesInTheMiddleOfARecordingIsNoticed() throws Exception {
        assumePerfCanBeTried();
        Jvm daemon = new Jvm(Jdk.usual(), "Daemon", 1024).flags("-DlockDown=true").sampled("interval=500us");
        try (RunningJvm jvm = new RunningJvm(daemon)) {
            jvm.child().await("perf", () -> ResourceUsage.of(jvm.child().pid()).perfEvents() > 0);
            Files.createFile(jvm.file("detach"));
            jvm.child().await("a warning", () -> jvm.child().errors().contains("seccomp filter"));
            jvm.child().awaitOutput("has run");
            jvm.awaitMore("sampledTime", 300_000_000);

            assertEnough(jvm.finish().samples().onThread("afterwards"));
        }
    }

    private static void assumePerfCanBeTried() throws Exception {
        assumeTrue(Tool.run("doctor").out().contains("perf         allowed"), "perf is forbidden here");
        String[] linux = System.getProperty("os.version").split("\\D");
        assumeTrue(Integer.parseInt(linux[0]) * 100 + Integer.parseInt(linux[1]) >= 516, "a trial needs Linux 5.16");
    }

    @Test
    void theListHoldsNothingThatSystemdForbids() throws Exception {
        assumeTrue(Child.run("sh", "-c", "command -v systemd-analyze").status() == 0, "systemd is not installed");
        String source = Files.readString(Project.SOURCE.resolve("java-tests/programs/allowlist.c"));
        Set<String> listed = new TreeSet<>();
        Pattern.compile("SYS_(\\w+)").matcher(source.substring(0, source.indexOf("};"))).results()
                .forEach(call -> listed.add(call.group(1)));
        assertTrue(listed.contains("timer_create"));

        removeGroup("@system-service", listed);
        assertEquals(Set.of(), listed);
    }

    private static void removeGroup(String group, Set<String> calls) throws Exception {
        for (String line : Child.run("systemd-analyze", "syscall-filter", group).succeeded().out().lines().toList()) {
            if (line.matches(" +@.*")) removeGroup(line.strip(), calls);
            calls.remove(line.strip());
        }
    }
}
