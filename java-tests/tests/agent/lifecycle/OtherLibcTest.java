package tests.agent.lifecycle;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tests.support.Checks.assertAll;
import static tests.support.Checks.assertEnough;
import static tests.support.Checks.assertMostTime;
import static tests.support.Checks.assertNone;
import static tests.support.Checks.assertShare;
import static tests.support.Checks.assertSharesMatch;
import static tests.support.Checks.assertWhole;

import harness.AttachTarget;
import harness.Calls;
import harness.Counters;
import harness.Installation;
import harness.Jvm;
import harness.OtherLibc;
import harness.Project;
import harness.Recording;
import harness.Run;
import harness.RunningJvm;
import harness.Samples;
import harness.Stack;
import harness.Workload;
import harness.WrongFrames;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tests.support.AttachChecks;
import tests.support.Cases;

/** The agent in a JVM that runs on glibc 2.17, and in one that runs on musl. */
class OtherLibcTest {
    @BeforeAll
    static void needJdks() {
        assumeTrue(OtherLibc.areAvailable(), OtherLibc.NEEDS);
    }

    private static Jvm program(OtherLibc libc, Object... words) throws Exception {
        return OtherLibc.withOldLibraries(new Jvm(libc.jdk(), words));
    }

    @ParameterizedTest
    @EnumSource
    void mixedStacksAreWholeAndHaveTheirShares(OtherLibc libc) throws Exception {
        Run run = Cases.split(libc.jdk());

        assertWhole(run);
        assertSharesMatch(Workload.SPLIT, run);
        assertAll(run.work().holding("Split.calledBack").endingIn("burn_inner"), sample -> sample.stack()
                .holdsInOrder(Workload.ROOT, "Split.roundTrip", "call_back", "Split.calledBack", "burn_outer"));
    }

    @ParameterizedTest
    @EnumSource
    void aBlockedThreadHasItsFramesDownToTheSystemCall(OtherLibc libc) throws Exception {
        List<String> threads = List.of("read", "poll", "park", "sleep", "await", "enter");
        Run run = program(libc, (Object[]) ("Waits 1000 " + String.join(" ", threads)).split(" "))
                .sampled("interval=10ms,wait=10ms").record();

        for (String thread : threads) {
            Samples asleep = run.blocked().onThread(thread).where(sample -> !sample.waitsForCpu());
            assertMostTime(asleep.holding("Waits." + thread), sample -> {
                String leaf = sample.stack().leaf().name();
                return !sample.stack().isMarked() && !sample.stack().holds("[missing native frames]")
                        && libc.holds(sample.stack().leaf()) && leaf.matches(".*(read|poll|futex|wait).*");
            });
        }
    }

    @ParameterizedTest
    @EnumSource
    void allocationsLocksCallsAndPausesAreRecorded(OtherLibc libc) throws Exception {
        Jvm program = program(libc, "EveryEvent").withApi()
                .sampled("interval=2ms,alloc=256k,live,lock=1ms,calls=EveryEvent*,pauses,slow=1ms,flush=100ms");
        try (RunningJvm jvm = new RunningJvm(program)) {
            jvm.awaitMore("samples", 200);
            Run run = Run.of(jvm.child().finish().succeeded());

            for (String type : List.of("jdk.ObjectAllocationSample", "jdk.JavaMonitorEnter", "jdk.ThreadPark")) {
                assertTrue(run.recording().events(type).stream().anyMatch(
                        event -> Stack.of(event.getStackTrace()).holds("EveryEvent.order")), type);
            }
            assertTrue(Calls.of(run.recording()).counts().get("EveryEvent.order").get(0) > 0);
            assertFalse(run.recording().events("jdk.SafepointBegin").isEmpty());
            assertFalse(run.outcome().err().contains("warning"), run.outcome()::toString);
        }
    }

    @ParameterizedTest
    @EnumSource
    void twoLoadersThatEachUnpackTheJarsAgentShareOne(OtherLibc libc) throws Exception {
        Run run = program(libc, "ApiControl", "apart").withApi().record();

        assertEnough(Recording.read(run.file().resolveSibling("apart.jfr")).samples().holding("burn_inner"));
        assertAll(run.samples().holding("Burn.java"), sample -> sample.context().tag().equals("own"));
    }

    /** The JNI library depends on the built agent, and the JVM has loaded a copy of that. */
    @ParameterizedTest
    @EnumSource
    void aSmallThreadOfCUsesTheLoadedAgentAndIsWalkedThroughTheCLibrary(OtherLibc libc) throws Exception {
        Path copy = Files.copy(Project.AGENT, Project.newFolder().resolve("copy.so"));
        Run run = program(libc, "InLibc").flags("-agentpath:" + copy + "=start=off").record();
        Samples inLibc = run.samples().onThread("in libc").where(sample -> libc.holds(sample.stack().leaf()));

        assertEquals(List.of(0L, 0L), List.of(run.number("start"), run.number("stop")));
        assertEquals(1, run.number("own"));
        assertEquals("7", Counters.of(run.file()).get("c.count"));
        assertEquals(List.of(), run.samples().list().stream().flatMap(sample -> sample.stack().frames().stream())
                .filter(frame -> frame.library().equals("libsampler.so")).toList());
        assertShare(0.95, inLibc, sample -> !sample.stack().isMarked() && sample.stack().holds("c_thread"));
        assertEnough(inLibc.holding("format_numbers"));
        assertNone(inLibc.holding("format_numbers").where(sample -> !sample.stack()
                .holdsInOrder("c_thread", "format_numbers")));
        assertAll(inLibc.holding("fill_in_handler"), sample -> sample.stack()
                .holdsInOrder("c_thread", "fill_in_handler"));
    }

    @ParameterizedTest
    @EnumSource
    void librariesComeAndGoAndStacksFillUpWithoutHarm(OtherLibc libc) throws Exception {
        Samples samples = program(libc, "Hazards", "malloc=1000", "dlopen=400", "smallStack=4", "overflow=4")
                .sampled("interval=100us").record().samples();

        assertNone(samples.where(sample -> WrongFrames.areIn(sample.stack())));
        assertShare(0.99, samples.holding("Hazards.malloc"),
                sample -> !sample.stack().holds("[missing native frames]"));
        for (String frame : List.of("even_work", "odd_work", "Hazards.malloc", "registers_stay")) {
            assertEnough(samples.holding(frame));
        }
    }

    @ParameterizedTest
    @EnumSource
    void theToolAttaches(OtherLibc libc) throws Exception {
        try (AttachTarget target = new AttachTarget(AttachTarget.on(libc.jdk()))) {
            AttachChecks.assertRecords(Installation.BUILT, target);
        }
    }

    @ParameterizedTest
    @EnumSource
    void runSamplesAJvmWhetherOrNotItWritesAnArchive(OtherLibc libc) throws Exception {
        for (String sign : List.of("-", "+")) {
            Run run = Run.of(Installation.BUILT.run("run", "interval=2ms", "-o", Jvm.FILE, "--",
                    libc.jdk().program("java"), "-XX:" + sign + "RecordDynamicDumpInfo", "-Dwork.cpu=true",
                    "-Djava.library.path=" + Project.PROGRAMS, "-cp", Project.PROGRAMS, "Split", 0.5).succeeded());

            assertEnough(run.work().holding("burn_inner"));
        }
    }
}
