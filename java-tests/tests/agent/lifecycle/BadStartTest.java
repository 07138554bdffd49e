package tests.agent.lifecycle;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertOneAgentLine;

import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Project;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tests.support.OnEveryJdk;

/** A recording that cannot begin stops the JVM with one clear line. */
class BadStartTest {
    @OnEveryJdk
    void aTypoGetsTheNearestKey(Jdk jdk) throws Exception {
        assertRefused(new Jvm(jdk, "Hello").agent("intervall=5ms").run(), "intervall=5ms", "interval?");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', value = {
        "interval=10   | unit",
        "java=50us     | 100us",
        "depth=deep    | whole number",
        "timer=sundial | posix",
        "signal=9      | SIG",
        "memory=1kb    | too small",
        "file=app.html | sampler convert",
        "interval      | jcmd"})
    void aBadValueIsNamedWithItsRemedy(String option, String remedy) throws Exception {
        assertRefused(new Jvm(Jdk.usual(), "Hello").agent(option).run(), option, remedy);
    }

    @Test
    void aRingThatNobodyCouldDumpIsRefused() throws Exception {
        assertRefused(new Jvm(Jdk.usual(), "Hello").agent("ring=on,duration=1s").run(), "duration", "file=");
    }

    @OnEveryJdk
    void aMissingFolderIsNamed(Jdk jdk) throws Exception {
        assertRefused(new Jvm(jdk, "Hello").agent("file=absent/a.jfr").run(), "absent/a.jfr");
    }

    @Test
    void aFileThatMayNotBeWrittenIsLeftAsItWas() throws Exception {
        Path file = Files.writeString(Project.newFolder().resolve(Jvm.FILE), "precious");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("r--r--r--"));

        Outcome outcome = new Jvm(Jdk.usual(), "Hello").sampled("").in(file.getParent()).unprivileged().run();

        assertRefused(outcome, Jvm.FILE, "ermission");
        assertEquals("precious", Files.readString(file));
    }

    @Test
    void aFileThatIsNoRecordingIsLeftAsItWas() throws Exception {
        Path file = Files.writeString(Project.newFolder().resolve("app.jar"), "precious");

        assertRefused(new Jvm(Jdk.usual(), "Hello").agent("file=" + file).run(), "app.jar", "not a recording");
        assertEquals("precious", Files.readString(file));
    }

    @OnEveryJdk
    void withOnerrorWarnTheProgramRunsUnsampled(Jdk jdk) throws Exception {
        Outcome outcome = new Jvm(jdk, "Hello").agent("file=absent/a.jfr,onerror=warn,quiet").run().succeeded();

        assertEquals("hello=1\n", outcome.out());
        assertOneAgentLine(outcome, "absent/a.jfr");
    }

    private static void assertRefused(Outcome outcome, String... words) {
        assertEquals(1, outcome.status(), outcome::toString);
        assertOneAgentLine(outcome, words);
        assertTrue(outcome.out().isEmpty() && outcome.err().lines().count() == 1, outcome::toString);
    }
}
