package tests.agent.hotspot;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static tests.support.Checks.assertAll;
import static tests.support.Checks.assertContains;
import static tests.support.Checks.assertEnough;
import static tests.support.Checks.assertOneAgentLine;

import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Run;
import harness.RunningJvm;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tests.support.Cases;

/** A JVM that is newer than the agent knows is sampled with all that passes the agent's checks. */
class NewerJvmTest {
    private static final String NEWER = "Java 99 is newer than sampler";

    /** The newest JDK, which claims to be Java 99, and gives a wrong offset for that field unless it is empty. */
    private static Jvm newer(String field, Object... program) {
        List<Jdk> jdks = Cases.jdksFrom(21, "the agent's guesses");
        return UnknownJvmTest.unknownJvm(jdks.get(jdks.size() - 1), "version," + field, program);
    }

    @ParameterizedTest
    @ValueSource(strings = {"-Xcheck:jni", "-Xint", "-XX:-TieredCompilation"})
    void itIsSampledAndWhatIsOffIsNamed(String flag) throws Exception {
        Run run = newer("", "Burn", 300).flags(flag).sampled("interval=4ms,lock=1ms,quiet").record();

        assertOneAgentLine(run.outcome(), NEWER, "recompile");
        assertFalse(run.outcome().err().contains("virtual threads"), run.outcome()::toString);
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
    @CsvSource({"_thread_id, threads", "_stack_base, threads", "_thread_state, threads", "_body, classes",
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
}
