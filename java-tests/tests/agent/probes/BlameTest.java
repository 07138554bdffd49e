package tests.agent.probes;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertContains;

import harness.Blame;
import harness.Child;
import harness.Collector;
import harness.Installation;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Recording;
import harness.Run;
import harness.RunningJvm;
import harness.SamplingError;
import harness.Stack;
import harness.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tests.support.Cases;
import tests.support.OnEveryJdk;

/** Which lock a thread waits for, who holds that, and what the owner does meanwhile. */
class BlameTest {
    private static Run scenes(Jdk jdk) throws Exception {
        return Blame.holding(jdk, "single.monitor", "single.lock", "single.write", "single.permit", "phases.monitor",
                "phases.lock", "chain.monitor", "chain.lock").checkingJni().sampled("lock=1ms").recordOnce();
    }

    /** A running owner's stack is sampled twice over, which halves the worth of its samples. */
    private static void assertShare(Outcome truth, Blame blame, String method) {
        double share = blame.trueShare(truth, method);
        assertEquals(share, blame.share(method), SamplingError.ofShare(share, blame.effectiveCount() / 2),
                () -> method + " in " + blame);
    }

    private static void assertTotal(Outcome truth, Blame blame) {
        assertEquals(1, blame.coverage(truth), SamplingError.ofShare(0.5, blame.effectiveCount()), blame::toString);
    }

    private static void assertPhases(Outcome truth, Blame blame) {
        assertTotal(truth, blame);
        assertShare(truth, blame, "compute");
        assertShare(truth, blame, "doze");
    }

    /** Without a CPU, the waiters take long over their turns, and the holder causes less of the time. */
    private static void assertHolderGetsIt(Run run, String scene) {
        Blame blame = Blame.of(run.recording(), scene);
        assertTotal(run.outcome(), blame);
        assertTrue(blame.share("doze") >= 0.9 * blame.trueShare(run.outcome(), "doze"), blame::toString);
    }

    @OnEveryJdk
    void aHolderThatKeepsTwentyThreadsWaitingGetsTheirTime(Jdk jdk) throws Exception {
        for (String kind : List.of("monitor", "lock", "write")) assertHolderGetsIt(scenes(jdk), "single." + kind);
        // JDK 8's own code earns the other warning.
        assertEquals(List.of(), scenes(jdk).outcome().out().lines()
                .filter(line -> line.contains("WARNING") && !line.endsWith("from CallStaticObjectMethod")).toList());
    }

    @OnEveryJdk
    void twoPhasesOfAHoldGetTheirShares(Jdk jdk) throws Exception {
        Run run = scenes(jdk);
        for (String scene : List.of("phases.monitor", "phases.lock")) {
            assertPhases(run.outcome(), Blame.of(run.recording(), scene));
        }
    }

    @OnEveryJdk
    void theTimeGoesToTheEndOfAChain(Jdk jdk) throws Exception {
        for (String scene : List.of("chain.monitor", "chain.lock")) {
            assertHolderGetsIt(scenes(jdk), scene);
            assertTrue(Blame.of(scenes(jdk).recording(), scene).share(event -> event.getInt("chainLength") == 2
                    && event.getThread().getJavaName().equals(scene + ".holder")) > 0.5);
        }
    }

    @OnEveryJdk
    void aLockWithoutAnOwnerSaysSoAndKeepsItsTime(Jdk jdk) throws Exception {
        Blame blame = Blame.of(scenes(jdk).recording(), "single.permit");

        assertTotal(scenes(jdk).outcome(), blame);
        assertEquals(1, blame.share(event -> event.getThread() == null
                && event.getStackTrace().getFrames().get(0).getMethod().getName().equals("[no exclusive owner]")));
    }

    /** The time in which the woken threads pass the lock on, without a holder, is not meant to count. */
    private static void assertReentries(Run run, String scene) throws Exception {
        Blame blame = Blame.of(run.recording(), scene);
        double held = run.number(scene + ".compute") + run.number(scene + ".doze");
        double error = SamplingError.ofShare(0.5, blame.effectiveCount() / 2);
        for (String method : List.of("compute", "doze")) {
            double share = run.number(scene + "." + method) / held;
            assertEquals(share, share * blame.coverage(run.outcome(), method), error, () -> method + " in " + blame);
        }
        long waited = Tool.total(Tool.collapse(run.file(), "--view", "lock", "--unit", "ns", "--thread",
                scene + ".waiter"), "Notifiable.await");
        assertTrue(waited >= (1 - error) * held && waited <= (1 + error) * run.number(scene + ".waited"),
                () -> scene + ": " + waited + " for " + run.outcome().out());
    }

    @OnEveryJdk
    void theWaitToGetALockBackIsBlamedOnTheThreadThatGaveTheSignalAndCountsAsAWaitForTheLock(Jdk jdk)
            throws Exception {
        Run run = Blame.holding(jdk, "notified.monitor", "notified.lock").flags("-Dmillis=1500").sampled("lock=1ms")
                .record();

        assertReentries(run, "notified.monitor");
        assertReentries(run, "notified.lock");
    }

    @Test
    void aWaitToGetALockBackIsAFindingThoughTheSamplesOfTimeShowAnIdleThread() throws Exception {
        Run run = Blame.holding(Jdk.usual(), "notified.lock").flags("-Dmillis=1500").sampled("lock=1ms,wait=20ms")
                .record();

        assertContains(Tool.run("report", run.file()).succeeded().out().replaceAll("\\s+", " "),
                "waited there to get a lock back", "they were held up by Holding.doze");
    }

    @Test
    void theWaitsForACompiledSynchronizedMethodHaveItsFirstLineAsInTheInterpreter() throws Exception {
        List<Set<Integer>> lines = new ArrayList<>();
        for (String mode : List.of("-Xint", "-Xcomp")) {
            Run run = Blame.holding(Jdk.usual(), "single.static").sampled("lock=1ms")
                    .flags(mode, "-XX:CompileCommand=compileonly,Holding$Registry::run", "-Dmillis=3000").record();
            lines.add(run.recording().events("jdk.JavaMonitorEnter").stream()
                    .filter(wait -> Stack.of(wait.getStackTrace()).endsIn("Holding$Registry.run"))
                    .map(wait -> wait.getStackTrace().getFrames().get(0).getLineNumber()).collect(Collectors.toSet()));
        }

        assertEquals(1, lines.get(0).size(), lines::toString);
        assertEquals(lines.get(0), lines.get(1));
    }

    @Test
    void aWaitToGetALockBackIsFoundThoughNothingWakesTheBlameThread() throws Exception {
        Run run = Blame.holding(Jdk.usual(), "late.monitor").flags("-Dmillis=2000").sampled("lock=1ms,flush=1m")
                .record();

        Blame blame = Blame.of(run.recording(), "late.monitor");
        assertEquals(1, blame.coverage(run.outcome(), "doze"), 0.5, blame::toString);
    }

    @OnEveryJdk
    void theLockOfAStaticSynchronizedMethodIsNamedAfterItsClass(Jdk jdk) throws Exception {
        Run run = Blame.holding(jdk, "single.static").checkingJni().sampled("lock=1ms,wait=10ms,flush=200ms")
                .record();

        assertEquals(Set.of("Holding$Registry.class"), run.recording().events("jdk.JavaMonitorEnter").stream()
                .filter(wait -> Stack.of(wait.getStackTrace()).endsIn("Holding$Registry.run"))
                .map(wait -> wait.getClass("monitorClass").getName()).collect(Collectors.toSet()));
        assertTrue(Blame.of(run.recording(), "single.static")
                .share(event -> event.getClass("lockClass").getName().equals("Holding$Registry.class")) > 0.9);
        assertContains(Tool.run("report", run.file()).succeeded().out().replaceAll("\\s+", " "),
                "for the lock of Holding$Registry.class");
        assertContains(Tool.run("report", run.file(), "--view", "blame").out(), " Holding$Registry.class #");
    }

    @OnEveryJdk
    void holdsFarShorterThanAnIntervalGetTheirShares(Jdk jdk) throws Exception {
        Run run = Blame.holding(jdk, "brief.monitor", "brief.lock").flags("-Dmillis=2000").sampled("lock=1ms").record();

        for (String scene : List.of("brief.monitor", "brief.lock")) {
            Blame blame = Blame.of(run.recording(), scene);
            assertTotal(run.outcome(), blame);
            assertShare(run.outcome(), blame, "compute");
            assertShare(run.outcome(), blame, "computeMore");
        }
    }

    @OnEveryJdk
    void afterAnAttachAnOwnerThatIsNotSampledStillGetsTheBlameAndNoTimerStays(Jdk jdk) throws Exception {
        Jvm launch = Blame.holding(jdk, "phases.monitor").flags("-Dattach=true", "-Dmillis=2000");
        try (RunningJvm jvm = new RunningJvm(launch);
                Child record = Installation.BUILT.start("record", jvm.child().pid(),
                        "thread=*.waiter,lock=1ms,wait=off", "-o", Jvm.FILE)) {
            record.await("sampling", () -> record.errors().contains("sampler: sampling"));
            jvm.child().send("");
            jvm.child().awaitOutput("done");
            Recording recording = Run.of(record.terminate().succeeded()).recording();
            Path process = Path.of("/proc/" + jvm.child().pid());
            jvm.child().await("the timers' end", () -> Files.readString(process.resolve("timers")).isEmpty());

            assertPhases(jvm.child().finish().succeeded(), Blame.of(recording, "phases.monitor"));
            assertEquals(0, recording.samples().onThread("phases.monitor.holder").count());
        }
    }

    @Test
    void theSharesHoldOnAnOverloadedMachineAndWithTimeUnsampled() throws Exception {
        for (String options : List.of("lock=1ms", "lock=1ms,interval=off")) {
            Run run = Blame.holding(Jdk.usual(), "phases.lock").flags("-Dmillis=2000").overloaded().sampled(options)
                    .record();

            assertPhases(run.outcome(), Blame.of(run.recording(), "phases.lock"));
        }
    }

    /** Most of such waiting can be for a CPU, while nobody holds the lock. */
    private static void assertBriefHolds(Run run, String scene) {
        Blame blame = Blame.of(run.recording(), scene);
        double unheld = 1 - blame.trueShare(run.outcome(), "compute") - blame.trueShare(run.outcome(), "computeMore");
        assertTotal(run.outcome(), blame);
        assertTrue(blame.shareOfMarker("[between owners]")
                <= unheld + SamplingError.ofShare(0.5, blame.effectiveCount()), blame::toString);
        assertEquals(0, blame.shareOfMarker("[incomplete: virtual thread]"),
                SamplingError.ofShare(0.01, blame.effectiveCount()), blame::toString);
    }

    @Test
    void onAnOverloadedMachineALockIsBetweenOwnersOnlyWhileNobodyHoldsIt() throws Exception {
        Run run = Blame.holding(Jdk.usual(), "brief.lock").flags("-Dmillis=2000", "-DwaitedMillis=1500").overloaded()
                .sampled("lock=1ms").record();

        assertBriefHolds(run, "brief.lock");
    }

    @Test
    void theReportNamesTheHolderAndEachFormatHasTheView() throws Exception {
        Run run = Blame.holding(Jdk.usual(), "single.monitor").flags("-Dmillis=1500").sampled("lock=1ms").record();

        String report = Tool.run("report", run.file()).succeeded().out().replaceAll("\\s+", " ");
        assertContains(report, "they were held up by Holding.doze:", "--view blame", "Sites (view blame)");
        assertContains(Tool.run("report", run.file(), "--view", "blame", "--json").out(), "\"holder\"",
                "\"Holding$Guarded #");
        Map<String, Long> stacks = Tool.collapse(run.file(), "--view", "blame", "--by", "lock");
        long blamed = Tool.total(stacks, "Holding.doze");
        assertTrue(blamed > 0 && Tool.total(stacks, "[lock=Holding$Guarded #") >= blamed, stacks::toString);
        Path pprof = run.file().resolveSibling("blame.pb.gz");
        Tool.run("convert", run.file(), "--view", "blame", "-o", pprof).succeeded();
        assertEquals(blamed, Tool.total(Tool.collapse(pprof, "--view", "blame"), "Holding.doze"));
        Path portable = run.file().resolveSibling("portable.jfr");
        Tool.run("convert", run.file(), "--view", "blame", "--portable", "-o", portable).succeeded();
        assertEquals(blamed, Recording.read(portable).wall().holding("Holding.doze").nanos(), 0.01 * blamed);
        assertContains(Tool.run("diff", run.file(), scenes(Jdk.usual()).file(), "--view", "blame").out(),
                "Holding.spin");
    }

    static List<Jdk> withVirtualThreads() {
        return Cases.jdksFrom(21, "virtual threads");
    }

    @ParameterizedTest
    @MethodSource("withVirtualThreads")
    void virtualThreadsWaitAndHoldAsOthersDo(Jdk jdk) throws Exception {
        Run run = Blame.holding(jdk, "single.monitor", "phases.monitor", "phases.lock", "chain.lock",
                        "notified.monitor", "notified.lock")
                .flags("-Dvirtual=true", "-Djdk.virtualThreadScheduler.parallelism=32", "-Dmillis=1500")
                .sampled("lock=1ms").record();

        assertHolderGetsIt(run, "single.monitor");
        assertHolderGetsIt(run, "chain.lock");
        assertPhases(run.outcome(), Blame.of(run.recording(), "phases.monitor"));
        assertPhases(run.outcome(), Blame.of(run.recording(), "phases.lock"));
        assertReentries(run, "notified.monitor");
        assertReentries(run, "notified.lock");
    }

    @ParameterizedTest
    @MethodSource("withVirtualThreads")
    void virtualThreadsThatChangeCarriersAllTheTimeAreCountedOnceAndChainsOfTheirMonitorsAreFollowed(Jdk jdk)
            throws Exception {
        Run run = Blame.holding(jdk, "chain.monitor", "brief.lock", "brief.monitor")
                .flags("-Dvirtual=true", "-Djdk.virtualThreadScheduler.parallelism=32", "-Dmillis=1500")
                .sampled("lock=1ms").record();

        assertHolderGetsIt(run, "chain.monitor");
        assertBriefHolds(run, "brief.lock");
        assertBriefHolds(run, "brief.monitor");
    }

    @ParameterizedTest
    @MethodSource("withVirtualThreads")
    void aVirtualThreadThatIsWokenButLacksACarrierStillWaitsForItsLock(Jdk jdk) throws Exception {
        List<String> scenes = jdk.version() >= 24 ? List.of("starved.lock", "starved.monitor")
                : List.of("starved.lock");
        Run run = Blame.holding(jdk, scenes.toArray())
                .flags("-Dvirtual=true", "-Djdk.virtualThreadScheduler.parallelism=1", "-Dmillis=2000")
                .sampled("lock=1ms").record();

        for (String scene : scenes) {
            Blame blame = Blame.of(run.recording(), scene);
            double error = SamplingError.ofShare(0.5, blame.effectiveCount());
            assertTotal(run.outcome(), blame);
            assertEquals(1 - blame.trueShare(run.outcome(), "doze"), blame.shareOfMarker("[between owners]"), error);
            assertEquals(1, (double) Tool.total(Tool.collapse(run.file(), "--view", "lock", "--unit", "ns", "--thread",
                    scene + ".*"), "Holding.") / run.number(scene + ".waited"), error);
        }
    }

    @Test
    void waitsThatAreTooShortToBeRecordedGiveTheirLocksNoNumbers() throws Exception {
        try (RunningJvm jvm = new RunningJvm(new Jvm(Jdk.usual(), "HandingOver").sampled("interval=off,lock=10s")
                .flags(Jdk.usual().version() > 8 ? "--add-opens=java.base/java.util.concurrent.locks=ALL-UNNAMED"
                        : "-Xss1m"))) {
            jvm.child().send("woken 4096 1000");
            jvm.child().awaitOutput("done 1.");
            Run run = jvm.finish();

            long numbers = run.recording().events("sampler.LockBlame").stream()
                    .mapToLong(event -> event.getLong("address")).max().orElseThrow();
            assertTrue(numbers < run.number("waits1") / 10, numbers + " for " + run.outcome().out());
        }
    }

    @Test
    void aLockWhoseWaitsAreAllTooShortToBeRecordedKeepsItsNumberWhenItMoves() throws Exception {
        Run run = Collector.SERIAL.in(Blame.holding(Jdk.usual(), "brief.monitor", "brief.lock"))
                .flags("-Dgarbage=true", "-Xmn8m", "-XX:SurvivorRatio=2").sampled("lock=10s").record();

        for (String scene : List.of("brief.monitor", "brief.lock")) {
            Map<Long, Long> counts = Blame.of(run.recording(), scene).events().stream()
                    .filter(event -> event.getClass("lockClass").getName().matches(".*(Guarded|NonfairSync)"))
                    .collect(Collectors.groupingBy(event -> event.getLong("address"), Collectors.counting()));
            // A collection can come before the first waiter has been asked to follow the lock.
            assertTrue(counts.size() == 1 || counts.size() == 2, counts::toString);
        }
        assertTrue(run.recording().events("jdk.GCPhasePause").size() >= 2);
    }

    static Stream<Arguments> collectors() throws Exception {
        List<Arguments> all = new ArrayList<>();
        for (Jdk jdk : Jdk.all()) {
            all.add(Arguments.of(jdk, Collector.SERIAL, "-XX:-UseCompressedOops"));
            for (Collector collector : Collector.of(jdk)) {
                if (collector.movesConcurrently()) all.add(Arguments.of(jdk, collector, "-Xmx256m"));
            }
            if (jdk.version() == 21) all.add(Arguments.of(jdk, Collector.G1, "-XX:LockingMode=2"));
            if (jdk.version() >= 25) all.add(Arguments.of(jdk, Collector.G1, jdk.otherHeaders()));
        }
        return all.stream();
    }

    @ParameterizedTest
    @MethodSource("collectors")
    void twoLocksOfOneClassAreTwoAndEachKeepsItsAddressWhenItMoves(Jdk jdk, Collector collector, String flag)
            throws Exception {
        Recording recording = collector.in(new Jvm(jdk, "Twins")).flags(flag).sampled("lock=10ms").record().recording();

        Set<Long> addresses = new HashSet<>();
        for (String name : List.of("monitor1", "monitor2", "lock1", "lock2")) {
            List<RecordedEvent> waits = recording.events(name.startsWith("lock") ? "jdk.ThreadPark"
                    : "jdk.JavaMonitorEnter").stream().filter(wait -> name.equals(wait.getThread().getJavaName()))
                    .toList();
            Set<Long> own = waits.stream().map(wait -> wait.getLong("address")).collect(Collectors.toSet());
            assertTrue(waits.size() >= 3 && own.size() == 1 && addresses.addAll(own), waits::toString);
            assertNotEquals(Set.of(0L), own);
            for (RecordedEvent wait : waits) {
                assertTrue(wait.getThread("previousOwner") != null, wait::toString);
                assertEquals(name + ".owner", wait.getThread("previousOwner").getJavaName(), wait::toString);
            }
        }
    }
}
