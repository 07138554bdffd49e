package tests.agent.sampling;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertAll;
import static tests.support.Checks.assertCovers;
import static tests.support.Checks.assertEnough;
import static tests.support.Checks.assertShare;

import harness.Jdk;
import harness.Jvm;
import harness.Run;
import harness.Samples;
import harness.SamplingError;
import harness.Tool;
import harness.Workload;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tests.support.Cases;
import tests.support.Checks;
import tests.support.OnEveryJdk;

/** Every kind of thread is sampled, under its name and with the right VM tag. */
class ThreadTest {
    @OnEveryJdk
    void everyThreadOfTheJvmGetsTheTimeThatTheKernelCountedForIt(Jdk jdk) throws Exception {
        Run run = busyJvmThreads(jdk);
        List<String> busy = run.outcome().numbers().keySet().stream()
                .filter(tid -> tid.matches("\\d+") && run.number(tid) > 100_000_000).toList();
        long from = run.number("from_ms");
        long to = run.number("to_ms");
        Samples meanwhile = run.samples()
                .where(sample -> sample.time().toEpochMilli() >= from && sample.time().toEpochMilli() <= to);

        assertTrue(busy.size() >= 3, run.outcome()::toString);
        for (String tid : busy) {
            assertCovers(run.number(tid),
                    meanwhile.where(sample -> sample.thread().getOSThreadId() == Long.parseLong(tid)));
        }
    }

    @OnEveryJdk
    void collectorAndCompilerThreadsAreTaggedAndWalkedToTheirRoot(Jdk jdk) throws Exception {
        Samples samples = busyJvmThreads(jdk).samples();
        Samples collector = samples.where(sample -> sample.threadName().matches("(Par)?GC.*"));
        Samples compiler = samples.where(sample -> sample.threadName().matches("C1 Compiler.*"));

        assertShare(0.9, collector, sample -> sample.vmTag().equals("gc") && !sample.stack().truncated());
        assertShare(0.9, compiler, sample -> sample.vmTag().equals("jit") && !sample.stack().truncated());
    }

    @OnEveryJdk
    void aThreadThatRunsNoJavaCodeHasNoJavaTime(Jdk jdk) throws Exception {
        assertAll(busyJvmThreads(jdk).samples().where(sample -> sample.threadName().matches("C1 Compiler.*|VM Thread")),
                sample -> !sample.isJavaTime());
    }

    @OnEveryJdk
    void definingAClassIsTaggedAsClassLoading(Jdk jdk) throws Exception {
        Samples defining = busyJvmThreads(jdk).samples().holding("java.lang.ClassLoader.defineClass1");

        assertShare(0.6, defining, sample -> sample.vmTag().equals("classload"));
    }

    @OnEveryJdk
    void jniCodeIsTaggedAsNative(Jdk jdk) throws Exception {
        assertAll(Cases.split(jdk).work().endingIn("burn_inner"), sample -> sample.vmTag().equals("native"));
    }

    @OnEveryJdk
    void intrinsicsAreTaggedAsStubsAndCallsIntoTheJvmAsRuntime(Jdk jdk) throws Exception {
        Samples work = Cases.profile(jdk, Workload.STUBS, "auto").work();

        assertEnough(work.holding("Stubs.copy").tagged("stub"));
        assertEnough(work.holding("Stubs.raise").tagged("runtime"));
    }

    @OnEveryJdk
    void aThreadStartedByCCodeIsSampled(Jdk jdk) throws Exception {
        Run run = new Jvm(jdk, "HardToSample").sampled("interval=4ms").record();
        Samples samples = run.samples().onThread("c-worker");

        assertCovers(run.number("cpu_ns"), samples);
        // What the thread ran before the agent discovered it has a weight but no stack.
        assertShare(0.9, samples.where(sample -> !sample.stack().isMarked()),
                sample -> sample.stack().holdsChain("c_thread_main", "spin_in_c") && sample.vmTag().equals("native")
                        && sample.thread().getJavaName() == null);
    }

    @Test
    void oneLongSystemCallKeepsItsStackAndAThreadThatBlocksTheSignalKeepsItsTime() throws Exception {
        Run run = new Jvm(Jdk.usual(), "HardToSample", "unreachable").sampled("interval=4ms").record();

        Samples calling = run.samples().holding("HardToSample.callForLong");
        assertEquals(run.number("call_ns"), calling.nanos(), 0.03 * run.number("call_ns"), run.samples()::toString);
        assertTrue(run.samples().onThread("main").holding("[incomplete: unseen]").nanos() > 0, run.samples()::toString);
    }

    @Test
    void aThreadThatEndsLongAfterItsLastSignalKeepsItsTime() throws Exception {
        Run run = new Jvm(Jdk.usual(), "HardToSample", "ending").sampled("interval=4ms").record();

        assertEquals(1, run.coverage(), 0.1, run.work()::toString);
    }

    @Test
    void aThreadThatAvoidsTheTicksGetsPerf() throws Exception {
        Cases.assumeTimer("perf", false);

        Run run = new Jvm(Jdk.usual(), "HardToSample", "dodging").sampled("").record();

        Samples dodging = run.samples().holding("HardToSample.dodgeTicks");
        double expected = run.number("cpu_ns") / 10e6;
        assertCovers(run.number("cpu_ns"), dodging);
        assertEquals(expected, dodging.effectiveCount(), SamplingError.ofCount(expected));
    }

    @Test
    void withoutPerfItsSamplesAreMarkedWhereverTheyAreShown() throws Exception {
        Run run = new Jvm(Jdk.usual(), "HardToSample", "dodging").withoutPerf().sampled("").record();
        Run steady = new Jvm(Jdk.usual(), "Burn", 1500).sampled("").record();
        String marked = "(?s).*%\\?  HardToSample.dodgeTicks.*";

        assertCovers(run.number("cpu_ns"), run.samples().holding("HardToSample.dodgeTicks"));
        String report = Tool.run("report", run.file()).succeeded().out();
        Checks.assertContains(report.replaceAll("\\s+", " "), "in step with the kernel's ticks", "perf_event_open");
        assertTrue(report.matches(marked), report);
        Checks.assertContains(Tool.run("diff", steady.file(), run.file()).succeeded().out(), "in step with", "%?");
        long uneven = Tool.total(Tool.collapse(run.file(), "--unit", "ns"), "[uneven samples];");
        assertEquals(run.recording().health("unevenTime"), uneven);
        assertTrue(uneven > 0.7 * run.number("cpu_ns"), report);
    }

    @ParameterizedTest
    @ValueSource(strings = {"posix", "perf"})
    void equallyBusyThreadsEachGetTheirOwnTime(String timer) throws Exception {
        Cases.assumeTimer(timer, false);

        Run run = new Jvm(Jdk.usual(), "BusyThreads", 400, "a", "b", "c", "d").sampled("interval=2ms,timer=" + timer)
                .record();

        for (String name : List.of("a", "b", "c", "d")) {
            assertCovers(run.number(name), run.samples().onThread(name));
        }
    }

    @OnEveryJdk
    void aSampleHasTheNameThatItsThreadHadAtTheTime(Jdk jdk) throws Exception {
        Samples samples = new Jvm(jdk, "Renaming").sampled("interval=4ms,flush=20ms").record().samples();
        Samples first = samples.holding("Renaming.firstTask");
        Samples second = samples.holding("Renaming.secondTask");
        long tid = first.list().get(0).thread().getOSThreadId();

        assertShare(0.8, first, sample -> sample.threadName().equals("first name"));
        assertShare(0.8, second, sample -> sample.threadName().equals("a second name, longer than the kernel keeps"));
        assertAll(second, sample -> sample.thread().getOSThreadId() == tid);
    }

    @Test
    void theThreadOptionKeepsOnlyMatchingThreads() throws Exception {
        Run run = new Jvm(Jdk.usual(), "BusyThreads", 300, "http-1", "http-2", "batch", "other", "my-http-1")
                .sampled("interval=4ms,wait=4ms,thread=http-*+batch").record();
        List<String> wanted = List.of("http-1", "http-2", "batch");

        assertAll(run.wall(), sample -> wanted.contains(sample.threadName()));
        for (String name : wanted) {
            assertCovers(run.number(name), run.samples().onThread(name));
        }
    }

    /** -Xcomp keeps the compiler busy. The other flags keep the set of threads fixed. */
    private static Run busyJvmThreads(Jdk jdk) throws Exception {
        return new Jvm(jdk, "BusyJvmThreads").sampled("interval=2ms")
                .flags("-Xcomp", "-XX:TieredStopAtLevel=1", "-XX:CICompilerCount=1",
                        "-XX:+UseParallelGC", "-XX:ParallelGCThreads=2")
                .recordOnce();
    }
}
