package tests.agent.sampling;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tests.support.Checks.assertContains;
import static tests.support.Checks.assertCovers;

import harness.Cgroup;
import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Recording;
import harness.Run;
import harness.RunningJvm;
import harness.Sample;
import harness.Samples;
import harness.Tool;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import tests.support.Cases;
import tests.support.MissionControl;
import tests.support.OnEveryJdk;

/** A CPU quota is told from a busy machine. The control groups are real, and of version 1. */
class CpuQuotaTest {
    private static final String LOAD = "sampler.CpuLoad";
    private static final double CPUS = 0.25;
    private static final String FINDING = "A CPU quota of 0.25 CPUs (25 ms in each 100 ms)";

    private static Cgroup newGroup() {
        try {
            return Cgroup.create();
        } catch (IOException e) {
            return abort("cannot make a control group: " + e);
        }
    }

    private static long sum(Recording recording, String field) {
        return recording.events(LOAD).stream().mapToLong(event -> event.getLong(field)).sum();
    }

    private static String report(Path file) throws Exception {
        return Tool.run("report", file).succeeded().out().replaceAll("\\s+", " ");
    }

    /** The group was throttled before the agent began and after it ended, but the program ran in between. */
    private static void assertThrottled(Run run, Cgroup group, String field, String statistic, long slack)
            throws IOException {
        long recorded = sum(run.recording(), field);
        long least = run.number("after_" + statistic) - run.number("before_" + statistic);
        assertTrue(least > 10 * slack && recorded >= least - slack && recorded <= group.statistic(statistic),
                () -> field + " is " + recorded + ": " + run.outcome());
    }

    @OnEveryJdk
    void throttlingIsWhatTheKernelCountedAndThreadsKeepTheirTime(Jdk jdk) throws Exception {
        try (Cgroup group = newGroup()) {
            Run run = group.limit(CPUS).holding(new Jvm(jdk, "Throttled", group.statistics(), 6000, "compute1",
                    "compute2", "read")).sampled("wait=10ms").filtered("").record();

            assertThrottled(run, group, "throttledTime", "throttled_time", 2 * Cgroup.PERIOD_NANOS);
            assertThrottled(run, group, "throttledPeriods", "nr_throttled", 1);
            for (String thread : List.of("compute1", "compute2", "read")) {
                Samples samples = run.wall().onThread(thread);
                long lifetime = run.number(thread + "_ns");
                assertEquals(lifetime, samples.nanos(), 0.05 * lifetime, samples::toString);
            }
            Samples computing = run.wall().onThread("compute1");
            assertCovers(run.number("compute1_cpu_ns"), computing.ofType(Sample.RUNNING));
            assertTrue(computing.share(sample -> sample.waitsForCpu() || sample.type().equals(Sample.RUNNING)) > 0.95,
                    computing::toString);

            assertEquals(Duration.ofMillis(25),
                    run.recording().first("jdk.ContainerConfiguration").getDuration("cpuQuota"));
            assertFalse(run.recording().events("jdk.ContainerCPUThrottling").isEmpty());
            MissionControl.assertReadsAll(run.file());
            String report = report(run.file());
            assertContains(report, FINDING + " throttled the JVM", "Raise the container's CPU limit");
            assertFalse(report.contains("lacks CPUs"), report);
        }
    }

    @OnEveryJdk
    void anAttachFindsTheQuotaOfAGroupAbove(Jdk jdk) throws Exception {
        try (Cgroup pod = newGroup(); Cgroup container = pod.child();
                RunningJvm jvm = new RunningJvm(container.holding(new Jvm(jdk, "Throttled")))) {
            pod.limit(CPUS);
            jvm.tool("record", "-d", "3s", "-o", jvm.file("a.jfr"));

            assertContains(report(jvm.file("a.jfr")), FINDING + " throttled the JVM");
        }
    }

    @Test
    void aMoveAndAChangeOfTheQuotaAreFollowedAndSetSwitchesTheReadings() throws Exception {
        try (Cgroup group = newGroup(); RunningJvm jvm =
                new RunningJvm(new Jvm(Jdk.usual(), "Throttled").agent("ring=on,cpu-load=100ms"))) {
            group.add(jvm.child());
            for (double cpus : new double[] {0.1, CPUS}) {
                group.limit(cpus);
                jvm.child().await("throttling", () -> jvm.dump().events(LOAD).stream().anyMatch(event ->
                        event.getLong("quota") == Math.round(cpus * Cgroup.PERIOD_NANOS)
                                && event.getLong("throttledTime") > 0));
            }
            assertContains(jvm.tool("top", "-d", "3s").out(), "of the periods, by a quota of 0.25 CPUs");

            jvm.tool("set", "cpu-load=off");
            int readings = jvm.dump().events(LOAD).size();
            jvm.awaitMore("samples", 20);
            assertEquals(readings, jvm.dump().events(LOAD).size());
        }
    }

    @Test
    void aBusyMachineIsNotTakenForAQuota() throws Exception {
        Run run = new Jvm(Jdk.usual(), "Waits", 4000, "compute1", "compute2").overloaded()
                .sampled("wait=10ms").record();

        String report = report(run.file());
        assertContains(report, "The machine is busy", "of 1 CPU, ");
        assertFalse(report.contains("throttled the JVM"), report);
        assertEquals(run.recording().health("processTime"), sum(run.recording(), "processTime"), 0.1e9);
    }

    /** Nobody writes to the pipe, so it hangs a reader as lxcfs does when its daemon has stopped. */
    @Test
    void aFileThatCoversProcStatIsNotRead() throws Exception {
        assumeTrue(Child.run("unshare", "--mount", "true").status() == 0, "cannot make a mount namespace");
        try (RunningJvm jvm = new RunningJvm(new Jvm(Jdk.usual(), "Throttled").through("unshare", "--mount"))) {
            Child.run("mkfifo", jvm.file("stat")).succeeded();
            Child.run("nsenter", "--mount", "--target", jvm.child().pid(), "mount", "--bind", jvm.file("stat"),
                    "/proc/stat").succeeded();
            jvm.tool("record", "cpu-load=100ms", "-d", "1s", "-o", jvm.file("a.jfr"));
            Recording recording = Recording.read(jvm.file("a.jfr"), 1);

            assertEquals(0, sum(recording, "cpus"));
            assertEquals(recording.health("processTime"), sum(recording, "processTime"), 0.1e9);
        }
    }

    @Test
    void theJdksOwnRecordingShowsTheQuota() throws Exception {
        List<Jdk> jdks = Cases.jdksFrom(17, "events about containers");
        try (Cgroup group = newGroup()) {
            Outcome outcome = group.limit(CPUS * 2).holding(new Jvm(jdks.get(0), "Waits", 4000, "compute1", "compute2"))
                    .flags("-XX:StartFlightRecording=filename=jdk.jfr,jdk.ContainerCPUThrottling#period=500ms")
                    .run().succeeded();
            Path file = outcome.folder().resolve("jdk.jfr");
            if (Recording.read(file, 1).events("jdk.ContainerCPUThrottling").isEmpty()) {
                abort("this JDK does not take the group for a container");
            }
            assertContains(report(file), "A CPU quota of 0.5 CPUs (50 ms in each 100 ms) throttled the JVM");
        }
    }
}
