package tests.agent.probes;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertContains;
import static tests.support.Checks.assertNone;

import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Run;
import harness.Sample;
import harness.Stack;
import harness.Tool;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Test;
import tests.support.Cases;
import tests.support.Checks;
import tests.support.OnEveryJdk;

/** The option lock. */
class LockTest {
    private static final Map<String, String> CLASSES = Map.of("monitor", "Contending$Guarded",
            "reentrant", "java.util.concurrent.locks.ReentrantLock$NonfairSync",
            "reading", "java.util.concurrent.locks.ReentrantReadWriteLock$NonfairSync");

    private static Run run(Jdk jdk) throws Exception {
        return new Jvm(jdk, "Contending").withApi().checkingJni().sampled("lock=1ms,wait=5ms").recordOnce();
    }

    private static List<RecordedEvent> waits(Run run) {
        return Stream.of("jdk.JavaMonitorEnter", "jdk.ThreadPark")
                .flatMap(type -> run.recording().events(type).stream()).toList();
    }

    private static void assertWaits(Run run) {
        CLASSES.forEach((site, type) -> assertEquals(run.number(site), waits(run).stream()
                .filter(event -> Stack.of(event.getStackTrace()).holdsInOrder("Contending.main", "Contending." + site))
                .filter(event -> event.getClass(site.equals("monitor") ? "monitorClass" : "parkedClass").getName()
                        .equals(type))
                .mapToLong(event -> event.getDuration().toNanos()).sum(), 0.1 * run.number(site), site));
    }

    @OnEveryJdk
    void eachLocksWaitsAreRightAndIdlingIsNotCounted(Jdk jdk) throws Exception {
        Run run = run(jdk);
        Map<String, Long> stacks = Tool.collapse(run.file(), "--view", "lock", "--unit", "ns", "--tag", "odd");

        assertWaits(run);
        CLASSES.forEach((site, type) -> assertEquals(run.number(site), Tool.total(stacks, type), 0.1 * run.number(site),
                type));
        assertTrue(waits(run).stream().noneMatch(event -> Stack.of(event.getStackTrace()).toString()
                .matches(".*(getTask|FutureTask.get|parkNanos).*")));
        assertTrue(!run.outcome().out().matches("(?s).*(WARNING|\\[warning).*"), run.outcome()::toString);
    }

    @OnEveryJdk
    void aWaitOfManyShortParksCounts(Jdk jdk) throws Exception {
        assertBarging(run(jdk));
    }

    @Test
    void anEmptyViewDoesNotAskForTheOptionThatWasOn() throws Exception {
        Run run = new Jvm(Jdk.usual(), "Hello").sampled("lock=1s").record();

        assertContains(Tool.run("report", run.file(), "--view", "lock").succeeded().err(), "its option was on");
    }

    @Test
    void waitsStayApartWithoutAnAllocationBuffer() throws Exception {
        Jvm jvm = new Jvm(Jdk.usual(), "Contending").withApi().flags("-XX:-UseTLAB");

        assertBarging(jvm.sampled("lock=1ms,wait=5ms").record());
    }

    /**
     * The program's own measurement also includes time in which a thread waited for a CPU, before or after it parked.
     */
    private static void assertBarging(Run run) throws Exception {
        long truth = run.number("main") + run.number("other");
        long recorded = Tool.total(Tool.collapse(run.file(), "--view", "lock", "--unit", "ns"), "Contending.barge");
        long stalled = run.blocked().holding("Contending.barge").where(Sample::waitsForCpu).nanos();

        assertTrue(recorded <= 1.1 * truth && recorded >= 0.9 * truth - stalled, recorded + " of " + truth);
    }

    @OnEveryJdk
    void theLockOptionDoesNotChangeSamplesOfParkedThreads(Jdk jdk) throws Exception {
        Run run = run(jdk);

        Checks.assertMostTime(run.blocked().holding("Contending.reentrant").where(sample -> !sample.waitsForCpu()),
                sample -> sample.state().equals("STATE_PARKED"));
        assertNone(run.wall().holding("locks_time_park"));
    }

    @Test
    void theLockOptionCanBeSwitchedOffAndOn() throws Exception {
        Jdk jdk = Cases.jdksFrom(11, "allocation samples").get(0);

        assertWaits(new Jvm(jdk, "Contending").withApi().flags("-Dswitch=true").sampled("").record());
    }

    @Test
    void theJdksViewsReadTheEvents() throws Exception {
        Jdk jdk = Cases.jdksFrom(21, "jfr's views").get(0);
        String view = Child.run(jdk.program("jfr"), "view", "--width", 200, "contention-by-site", run(jdk).file())
                .succeeded().out();

        assertContains(view, "Contending.monitor(Runnable)", " ms");
    }
}
