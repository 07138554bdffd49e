package tests.agent.api;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertAll;
import static tests.support.Checks.assertContains;
import static tests.support.Checks.assertEnough;
import static tests.support.Checks.assertNone;

import harness.Child;
import harness.Context;
import harness.Counters;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Project;
import harness.Recording;
import harness.Run;
import harness.Samples;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tests.support.Cases;
import tests.support.OnEveryJdk;

/** Controlling recordings from Java, the C API, and the manual's examples of both. */
class ApiTest {
    static Stream<Arguments> withAndWithoutAgent() {
        return Stream.concat(Cases.combinations(Jdk.all(), List.of(false)), Stream.of(Arguments.of(Jdk.usual(), true)));
    }

    private static Jvm program(Jdk jdk, boolean hasAgent, Object... words) {
        Jvm jvm = new Jvm(jdk, words).withApi().checkingJni().flags("-Djava.io.tmpdir=.");
        return hasAgent ? jvm.agent("start=off") : jvm;
    }

    @ParameterizedTest
    @MethodSource("withAndWithoutAgent")
    void javaStartsChangesDumpsAndStops(Jdk jdk, boolean hasAgent) throws Exception {
        Run run = program(jdk, hasAgent, "ApiControl").record();
        Samples dumped = Recording.read(run.file().resolveSibling("dump.jfr")).samples();

        assertEquals(List.of("IllegalStateException", "IllegalArgumentException", "IllegalStateException",
                "UncheckedIOException", "IllegalArgumentException"),
                run.outcome().out().lines().filter(line -> line.contains("Exception: "))
                        .map(line -> line.split(":")[0]).toList());
        assertContains(run.outcome().out(), "did you mean interval?", "under way already", "stop and start again");
        assertEquals(0, run.number("leftover_files"));
        assertAll(run.samples().holding("ApiControl.second"), sample -> sample.context().tag().equals("early"));
        assertEnough(dumped.where(sample -> sample.stack()
                .holdsInOrder("ApiControl.first", "burn_outer", "burn_inner")));
        assertNone(dumped.holding("ApiControl.second"));
        assertNone(run.samples().holding("Burn.java").lacking("ApiControl.second"));
        assertTrue(!run.outcome().out().contains("WARNING"), run.outcome()::toString);
    }

    @OnEveryJdk
    void twoLoadersThatEachUnpackTheLibraryShareOneAgent(Jdk jdk) throws Exception {
        Run run = program(jdk, false, "ApiControl", "apart").record();

        assertEnough(Recording.read(run.file().resolveSibling("apart.jfr")).samples().holding("burn_inner"));
        assertAll(run.samples().holding("Burn.java"), sample -> sample.context().tag().equals("own"));
    }

    @ParameterizedTest
    @MethodSource("withAndWithoutAgent")
    void cStartsChangesDumpsAndStopsAndItsScopesNestWithJavas(Jdk jdk, boolean hasAgent) throws Exception {
        Run run = program(jdk, hasAgent, "FromC").record();
        Samples samples = run.samples();

        Map.of("idle_stop", -2, "bad_option", -1, "start", 0, "text", 0, "constant", 0, "clash", -1, "bad_name", -1,
                "set", 0, "dump", 0, "stop", 0).forEach((name, code) -> assertEquals((long) code, run.number(name),
                        name));
        assertContains(run.outcome().out(), "interval=fast", "two words");
        assertAll(samples.holding("in_c_scope"), sample -> sample.context().equals(Context.of("c", 3)));
        assertAll(samples.holding("on_c_thread").holding("burn"), sample -> sample.context()
                .equals(Context.of("c", 3)));
        assertAll(samples.holding("Burn.java").lacking("FromC.inner"), sample -> sample.context()
                .equals(Context.of("c", 3)));
        assertAll(samples.holding("FromC.inner"), sample -> sample.context().equals(Context.of("inner java", 3)));
        assertAll(samples.holding("after_c_scope"), sample -> sample.context().equals(Context.of("outer java", 3)));

        Map<String, String> counters = Counters.of(run.file());
        counters.keySet().removeIf(name -> !name.matches("(c|both)\\..*"));
        assertEquals(230, run.number("without_compiler"));
        assertEquals(Map.of("both.count", "1235", "c.level", "42", "c.twice", "16", "c.phase", "on", "c.limit", "9"),
                counters);
        assertContains(run.outcome().err(), "c.wild has an address that cannot be read");
        assertEnough(Recording.read(run.file().resolveSibling("dump.jfr")).samples());
    }

    /** Saves each code block of docs/api.md whose first line names a file, and runs the shell blocks. */
    @Test
    void theManualsExamplesRun() throws Exception {
        Path folder = Project.newFolder();
        StringBuilder script = new StringBuilder();
        Matcher block = Pattern.compile("```(\\w+)\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Project.SOURCE.resolve("docs/api.md")));
        while (block.find()) {
            Matcher name = Pattern.compile("/[/*] (\\w+\\.\\w+)").matcher(block.group(2));
            if (name.lookingAt()) Files.writeString(folder.resolve(name.group(1)), block.group(2));
            if (block.group(1).equals("sh")) script.append(block.group(2));
        }
        Files.createSymbolicLink(folder.resolve("build"), Project.TOOL.getParent().getParent());
        Files.createSymbolicLink(folder.resolve("include"), Project.SOURCE.resolve("include"));
        Path home = Jdk.host().home();
        Map<String, String> environment = Map.of("JAVA_HOME", home.toString(), "PATH", home + "/bin:"
                + System.getenv("PATH"));
        try (Child shell = new Child(folder, environment, List.of("sh", "-ec", script.toString()))) {
            Outcome outcome = shell.finish().succeeded();

            assertContains(outcome.out(), "checkout", "shop.orders", "[tag=compress]", "codec.bytes");
        }
    }
}
