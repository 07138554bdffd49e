package tests.agent.hotspot;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static tests.support.Checks.assertAll;
import static tests.support.Checks.assertContains;
import static tests.support.Checks.assertEnough;
import static tests.support.Checks.assertNone;
import static tests.support.Checks.assertOneAgentLine;
import static tests.support.Checks.assertPossible;

import harness.Calls;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Project;
import harness.Run;
import harness.RunningJvm;
import harness.Samples;
import harness.Tool;
import harness.Workload;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tests.support.Cases;
import tests.support.OnEveryJdk;

/** A JVM that is newer than the agent knows, or of another build, is sampled with all that passes the checks. */
class NewerJvmTest {
    private static final String NEWER = "Java 99 is newer than sampler";

    private static Jdk newest() {
        List<Jdk> jdks = Cases.jdksFrom(21, "the agent's guesses");
        return jdks.get(jdks.size() - 1);
    }

    /** The newest JDK, which claims to be Java 99, and gives a wrong offset for that field unless it is empty. */
    private static Jvm newer(String field, Object... program) {
        return UnknownJvmTest.unknownJvm(newest(), "version," + field, program);
    }

    @ParameterizedTest
    @ValueSource(strings = {"-Xcheck:jni", "-Xint", "-XX:-TieredCompilation"})
    void itIsSampledAndWhatIsOffIsNamed(String flag) throws Exception {
        Run run = newer("", "Burn", 300).flags(flag).sampled("interval=4ms,lock=1ms,quiet").record();

        assertOneAgentLine(run.outcome(), NEWER, "recompile");
        assertFalse(run.outcome().err().matches("(?s).*(virtual threads|deoptimised|monitors).*"),
                run.outcome()::toString);
        assertFalse(run.outcome().out().contains("WARNING"), run.outcome()::toString);
        assertAll(run.samples().holding("Split.mix"), sample -> sample.stack().holds("Burn.main"));
    }

    @Test
    void theToolAttachesToItAndNamesWhatIsOff() throws Exception {
        try (RunningJvm jvm = new RunningJvm(newer("", "RunThenWait", "Hello"))) {
            Outcome record = jvm.tool("record", "-d", "300ms", "--view", "wall", "--idle");

            assertContains(record.err(), NEWER, "recompile");
            assertContains(record.out(), "RunThenWait.main");
        }
    }

    @ParameterizedTest
    @CsvSource({"flags, flags", "numFlags, flags", "_addr, flags", "_name, flags",
        "_thread_id, threads", "_stack_base, threads", "_thread_state, threads", "_body, classes",
        "_name_index, methods", "_code_size, methods", "_methods_jmethod_ids, methods", "_method_idnum, methods",
        "_last_Java_sp, frames", "_anchor, frames", "_segmap, frames", "_frame_size, frames",
        "_scopes_pcs_offset, frames", "_scope_decode_offset, frames"})
    void aWrongOffsetThatStacksNeedLeavesItUnsampled(String field, String part) throws Exception {
        Outcome outcome = newer(field, "Hello").sampled("").run().succeeded();

        assertOneAgentLine(outcome, "of Java 99, whose " + part, "runs without the profiler");
        assertFalse(Files.exists(outcome.folder().resolve(Jvm.FILE)));
    }

    @Test
    void aWrongOffsetThatObjectsNeedTurnsOffOnlyTheirFeatures() throws Exception {
        Run run = newer("_klass_offset", "Burn", 300).sampled("interval=4ms,lock=1ms,alloc=1k,quiet").record();

        assertEquals(2, run.outcome().agentLines().size(), run.outcome()::toString);
        assertContains(run.outcome().err(), NEWER, "virtual threads, lock", "lock: sampler", "goes on without it");
        assertEquals(1024, run.recording().settings().getLong("allocInterval"));
        assertEnough(run.samples().holding("Burn.main"));
    }

    @ParameterizedTest
    @CsvSource({"_vframe_array_head, deoptimised frames", "_caller, deoptimised frames",
        "_original, deoptimised frames", "_owner, owners of monitors", "_object, owners of monitors",
        "_vthread, calls", "_collectedHeap, calls"})
    void aWrongOffsetTurnsOffTheFeatureThatNeedsIt(String field, String feature) throws Exception {
        assertOneAgentLine(newer(field, "Hello").sampled("quiet").run().succeeded(), NEWER, feature);
    }

    @ParameterizedTest
    @ValueSource(strings = {"_java_command", "_start", "_jvm_args_array"})
    void aWrongAddressOfATextOrOfTheCountersDoesNoHarm(String field) throws Exception {
        assertOneAgentLine(newer(field, "Hello").sampled("pauses,calls=Hello.*,quiet").record().outcome(), NEWER);
    }

    /** The program is deoptimised all the time. */
    @Test
    void withoutDeoptimisedFramesAStackIsRightOrMarked() throws Exception {
        Run run = newer("_orig_pc_offset", "Chains", 0.5).onCpuClock().sampled("interval=250us,quiet").record();

        assertOneAgentLine(run.outcome(), NEWER, "deoptimised frames");
        assertPossible(newest(), run);
        assertNone(Workload.brokenWithoutMarker(run));
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "_layout_helper"})
    void aVirtualThreadsFramesInTheHeapAreReadOrElseItsStackIsMarked(String field) throws Exception {
        Run run = newer(field, "VirtualThreads", 2000).sampled("interval=500us,quiet").record();
        Samples computing = run.samples().holding("VirtualThreads.compute");
        Samples cut = computing.lacking("java.util.concurrent.ForkJoinWorkerThread.run");
        boolean isOff = field.startsWith("_");

        assertEquals(isOff, run.outcome().err().contains("frames of virtual threads in the heap"));
        assertEquals(isOff, cut.count() > computing.count() / 2, cut::toString);
        assertAll(computing, sample -> sample.stack().isMarked() != sample.stack().holdsInOrder(
                "java.util.concurrent.ForkJoinWorkerThread.run", "java.lang.VirtualThread.run"));
    }

    /** The JVM refuses the class, but only after the agent has seen it. */
    @Test
    void callsNamesAClassFileThatIsTooNew() throws Exception {
        Path folder = Project.newFolder();
        byte[] code = Files.readAllBytes(Project.PROGRAMS.resolve("Hello.class"));
        code[7] = (byte) (99 + 44); // The major version.
        Files.write(folder.resolve("Hello.class"), code);
        Outcome outcome = new Jvm(Jdk.usual(), "Hello").flags("-Xbootclasspath/a:" + folder).sampled("calls=Hello.*")
                .run();

        assertContains(outcome.err(), "calls: Hello is compiled for Java 99", "--release");
        assertContains(Calls.of(Run.of(outcome).recording()).skipped().get("Hello.*"), "newer than sampler knows");
    }

    @OnEveryJdk
    void aKnownVersionIsCheckedToo(Jdk jdk) throws Exception {
        assertOneAgentLine(otherBuild(jdk, "_name_index"), "whose methods", "runs without the profiler");
        assertOneAgentLine(otherBuild(jdk, "_klass_offset"), "Java " + jdk.version(), "off: virtual threads, lock");
    }

    private static Outcome otherBuild(Jdk jdk, String field) throws Exception {
        return UnknownJvmTest.unknownJvm(jdk, "build," + field, "Hello").sampled("quiet").run().succeeded();
    }

    /** With -Xbatch, String has compiled code once the program has run. */
    @OnEveryJdk
    void aKnownVersionsCompiledCodeIsCheckedAtAnAttach(Jdk jdk) throws Exception {
        Jvm launch = UnknownJvmTest.unknownJvm(jdk, "build,_scope_decode_offset", "RunThenWait", "Hello");
        try (RunningJvm jvm = new RunningJvm(launch.flags("-Xbatch"))) {
            Outcome record = Tool.run("record", jvm.child().pid(), "-d", "100ms");

            assertEquals(1, record.status());
            assertContains(record.err(), "whose frames");
            jvm.child().finish().succeeded();
        }
    }
}
