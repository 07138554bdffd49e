package tests.agent.calls;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertContains;
import static tests.support.Checks.assertNone;

import harness.Calls;
import harness.Jdk;
import harness.Jvm;
import harness.Latencies;
import harness.Outcome;
import harness.Project;
import harness.Recording;
import harness.Run;
import harness.RunningJvm;
import harness.Tool;
import harness.Workload;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tests.support.Cases;
import tests.support.OnEveryJdk;

/** The option latency: exact counts, percentiles, and slow calls as slow scopes. */
class LatencyTest {
    private static Jvm scenario(Jdk jdk, String name) {
        return new Jvm(jdk, "Timed").withApi().flags("-Dscenario=" + name);
    }

    private static Run shapes(Jdk jdk) throws Exception {
        return scenario(jdk, "shapes").flags("-Xss256k")
                .sampled("interval=1ms,flush=100ms,latency=Timed$Api+ControlFlow*,calls=ControlFlow*").recordOnce();
    }

    private static String json(Object... arguments) throws Exception {
        return Tool.run(Stream.concat(Stream.of("report", "--json"), Stream.of(arguments)).toArray()).succeeded().out()
                .replaceAll("\\s", "");
    }

    /** A number in the method's entry in the report's `latency`. */
    private static long figure(String json, String method, String key) {
        Matcher match = Pattern.compile("\\{\"method\":\"" + Pattern.quote(method) + "\",(?=\"calls\")[^}]*?\"" + key
                + "\":(\\d+)").matcher(json);
        assertTrue(match.find(), () -> method + " has no " + key + " in " + json);
        return Long.parseLong(match.group(1));
    }

    private static void assertBetween(double least, long value, double most, String what) {
        assertTrue(least <= value && value <= most, () -> what + ": " + value + " is not in " + least + " to " + most);
    }

    @OnEveryJdk
    void percentilesAreWithinTwoPercentOfWhatTheProgramMeasured(Jdk jdk) throws Exception {
        Run run = shapes(jdk);
        String json = json(run.file());

        for (String method : List.of("steady", "spread", "twoPeaks")) {
            for (String key : List.of("p50", "p90", "p99", "max", "total")) {
                double error = key.startsWith("p") ? 0.02 : 0.002;
                assertBetween((1 - error) * run.number(method + "_inside_" + key),
                        figure(json, "Timed$Api." + method, key + "Nanos"),
                        (1 + error) * run.number(method + "_outside_" + key), method + " " + key);
            }
        }
    }

    @OnEveryJdk
    void everyCallIsCountedOnceWhateverItsShapeAndHoweverItEnds(Jdk jdk) throws Exception {
        Run run = shapes(jdk);
        Latencies timed = Latencies.of(run.recording());
        Map<String, List<Long>> counted = Calls.of(run.recording()).counts();

        assertTrue(counted.size() > 20);
        counted.forEach((method, counts) ->
                assertEquals(timed.skipped().containsKey(method) ? 0 : counts.get(0), timed.calls(method), method));
        assertEquals(List.of(1200L * 2, 1200L * 9), counted.get("ControlFlow.doWhile"));
        assertEquals(2_000_000, timed.calls("Timed$Api.tiny"));
        Map.of("divide", List.of(30_001L, 10_001L), "recover", List.of(30_000L, 0L), "<init>",
                List.of(60_000L, 10_000L), "overflow", List.of(run.number("depth"), run.number("depth")))
                .forEach((name, expected) -> assertEquals(expected,
                        List.of(timed.calls("Timed$Api." + name), timed.sum("Timed$Api." + name, "thrown")), name));
        assertEquals(Map.of("ControlFlow.giant", "it would be too large for a class file"), timed.skipped());
        assertContains(Tool.run("report", run.file(), "--top", 100).succeeded().out(), "Timed calls", "2,000,000",
                "Timed$Api.hang: 1 call had not ended");
    }

    @OnEveryJdk
    void stackTracesAndSamplesShowNothingOfTheTiming(Jdk jdk) throws Exception {
        Run run = shapes(jdk);
        List<String> lines = run.outcome().out().lines().toList();
        List<String> source = Files.readAllLines(Project.SOURCE.resolve("java-tests/programs/Timed.java"));

        assertContains(run.outcome().out(), "trace [Timed$Api.divide(Timed.java:"
                + (source.indexOf("            return 6 / by;") + 1) + "), Timed.exceptions(");
        assertEquals(10, lines.stream().filter("overflow in Timed$Api"::equals).count(), lines::toString);
        assertNone(run.samples().where(sample -> sample.stack().toString()
                .matches(".*(SamplerCalls|call_times_enter|call_times_leave).*")));
    }

    @OnEveryJdk
    void bothCompilersTakeEveryTimedMethod(Jdk jdk) throws Exception {
        for (String compiler : List.of("-XX:TieredStopAtLevel=1", "-XX:-TieredCompilation")) {
            String log = new Jvm(jdk, "ControlFlow").flags("-Xcomp", compiler, "-XX:+PrintCompilation",
                    "-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote",
                    "-XX:CompileCommand=quiet", "-XX:CompileCommand=compileonly,ControlFlow*::*")
                    .sampled("latency=ControlFlow*").run().succeeded().out();

            assertFalse(log.matches("(?s).*ControlFlow[^\n]*(SKIPPED|not compilable).*"), log);
            assertContains(log, "::lockInLoop ", "::loopInLock ", "::lockedMethod ", "::tryFinally ",
                    "Derived::<init> ");
        }
    }

    @OnEveryJdk
    void loadedClassesAreChangedAndRestoredWhileCallsAreUnderWay(Jdk jdk) throws Exception {
        Run run = scenario(jdk, "change").checkingJni()
                .flags("-agentpath:" + Project.PROGRAMS.resolve("librewritten.so")).record();
        Latencies first = Latencies.of(run.recording());
        Latencies second = Latencies.of(Recording.read(run.file().resolveSibling("second.jfr")));

        assertEquals(1000 + 200 + 4, first.calls("Timed$Api.tiny"));
        assertEquals(List.of(230L, 0L), Calls.of(run.recording()).counts().get("Timed$Api.tiny"));
        assertEquals(1, first.calls("Timed$Api.hang"), "only one began and ended while it was timed");
        assertEquals(List.of(5L, 0L), List.of(second.calls("Timed$Api.tiny"), second.calls("Timed$Api.hang")));
        assertContains(first.skipped().get("java.lang.Math.max"), "intrinsic");
        assertContains(run.outcome().err(), "latency=No.such: matches no method");
        assertEquals(run.number("line_off"), run.number("line_on"));
        assertTrue(run.number("bytes_on") > run.number("bytes_off"), run.outcome()::toString);
        assertEquals(run.number("bytes_off"), run.number("bytes_stopped"));
        assertFalse(run.outcome().out().matches("(?s).*(WARNING|\\[warning).*"), run.outcome()::toString);
    }

    @OnEveryJdk
    void aSlowCallIsASlowScope(Jdk jdk) throws Exception {
        Run run = scenario(jdk, "requests").sampled("wait=2ms,slow=100ms,latency=Timed$Api.handle").record();
        List<RecordedEvent> calls = run.recording().events("sampler.Span").stream()
                .filter(event -> Latencies.methodOf(event).equals("Timed$Api.handle")).toList();
        Map<String, Long> slow = Tool.collapse(run.file(), "--view", "wall", "--unit", "ns", "--slower-than", "100ms");
        long recorded = calls.stream().mapToLong(event -> event.getDuration().toNanos()).sum();

        assertTrue(calls.size() >= 4 && recorded >= 0.998 * run.number("slow"), calls::toString);
        RecordedEvent last = calls.get(calls.size() - 1);
        assertEquals("order", last.getString("context.tag"));
        assertTrue(last.getString("context.traceId").endsWith("0abc"), last::toString);
        assertEquals(recorded, Tool.total(slow, "Timed$Api.handle"), 0.1 * recorded);
        assertContains(Tool.run("report", run.file()).succeeded().out(), "Slow scopes", "Timed$Api.handle on main",
                "Timed$Api.handle (order) on main");
    }

    @Test
    void recursiveSlowCallsAreListedOnceAndCountTheirSamplesOnce() throws Exception {
        Run run = scenario(Jdk.usual(), "recursion").sampled("wait=2ms,slow=50ms,latency=Timed$Api.descend").record();
        Map<String, Long> slow = Tool.collapse(run.file(), "--view", "wall", "--unit", "ns", "--slower-than", "50ms");
        long listed = Tool.run("report", run.file(), "--top", 200).succeeded().out().lines()
                .filter(line -> line.contains("Timed$Api.descend on main")).count();

        assertEquals(105, Latencies.of(run.recording()).calls("Timed$Api.descend"));
        assertEquals(run.wall().holding("Timed$Api.descend").nanos(), Tool.total(slow, ""), 0.1 * run.number("slow"));
        assertBetween(5, listed, 20, "rows; a thread that loses its CPU between two levels adds one");
    }

    static List<Jdk> withVirtualThreads() {
        return Cases.jdksFrom(21, "virtual threads");
    }

    @ParameterizedTest
    @MethodSource("withVirtualThreads")
    void callsOfVirtualThreadsAreTimedAcrossCarriers(Jdk jdk) throws Exception {
        Run run = new Jvm(jdk, "TimedVirtualThreads").withApi().flags("-Djdk.virtualThreadScheduler.parallelism=3")
                .sampled("interval=1ms,slow=100ms,latency=TimedVirtualThreads.brief+TimedVirtualThreads.lengthy")
                .record();
        Latencies timed = Latencies.of(run.recording());
        Map<String, Long> slow = Tool.collapse(run.file(), "--unit", "ns", "--slower-than", "100ms");

        assertEquals(2000, timed.calls("TimedVirtualThreads.brief"));
        assertBetween(0.998 * run.number("inside"), timed.sum("TimedVirtualThreads.brief", "total"),
                1.002 * run.number("outside"), "total");
        run.recording().events("sampler.Span").forEach(event -> assertNotNull(event.getValue("virtualThread")));
        long within = run.samples().holding("TimedVirtualThreads.within").nanos();
        assertTrue(within > 0);
        assertEquals(within, Tool.total(slow, "TimedVirtualThreads.within"), 0.05 * within);
        assertEquals(0, Tool.total(slow, "TimedVirtualThreads.beside"));
    }

    static Stream<Arguments> monitorCases() {
        List<Jdk> newer = Jdk.all().stream().filter(jdk -> jdk.version() >= 21).toList();
        return Stream.concat(Cases.combinations(Jdk.all(), List.of(false), List.of(false, true)),
                Cases.combinations(newer, List.of(true), List.of(false, true)));
    }

    @ParameterizedTest
    @MethodSource("monitorCases")
    void theWaitForAMethodsOwnMonitorIsPartOfItsCall(Jdk jdk, boolean isVirtual, boolean attaches) throws Exception {
        String holder = "TimedMonitors$Account.";
        String options = "slow=50ms,latency=" + holder + "timed*";
        Jvm program = new Jvm(jdk, "TimedMonitors").withApi().flags("-Xbatch", "-Dvirtual=" + isVirtual);
        try (RunningJvm jvm = new RunningJvm(attaches ? program : program.sampled(options))) {
            if (attaches) jvm.tool("start", options + ",lock=1ms,file=" + jvm.file(Jvm.FILE));
            jvm.child().send("");
            Run run = jvm.finish();
            Latencies timed = Latencies.of(run.recording());

            for (String name : List.of("timedStatic", "timedInstance", "timedThrowing", "timedWithBlock")) {
                assertBetween(0.998 * run.number(name + "_waited"), timed.sum(holder + name, "total"),
                        1.002 * run.number(name + "_outside"), name);
                assertTrue(run.recording().events("sampler.Span").stream()
                        .filter(event -> Latencies.methodOf(event).equals(holder + name)).count() >= 3, name);
            }
            assertEquals(21_007, timed.calls(holder + "timedStatic"));
            assertBetween(1, timed.sum(holder + "timedReentered", "total"),
                    1.002 * run.number("timedReentered_outside"), "a caller's wait");
            assertEquals(List.of("Account.timedForever: 1 call had not ended"), Pattern.compile("Account.*not ended")
                    .matcher(Tool.run("report", run.file()).succeeded().out()).results().map(MatchResult::group)
                    .toList());
        }
    }

    private static void call(RunningJvm jvm, int round) throws Exception {
        jvm.child().send("");
        jvm.child().awaitOutput("round " + round);
    }

    private static List<Path> files(RunningJvm jvm, String start) throws Exception {
        try (Stream<Path> all = Files.list(jvm.child().folder())) {
            return all.filter(file -> file.getFileName().toString().matches(start + ".*\\.jfr")).toList();
        }
    }

    @OnEveryJdk
    void afterAnAttachTheRingHasTheCallsAndSavesASlowOne(Jdk jdk) throws Exception {
        try (RunningJvm jvm = new RunningJvm(scenario(jdk, "onDemand"))) {
            jvm.tool("start", "ring=on,slow=50ms,slow-file=" + jvm.file("slow.jfr") + ",latency=Timed$Api");
            call(jvm, 1);
            assertEquals(1000, Latencies.of(jvm.dump()).calls("Timed$Api.tiny"));
            jvm.tool("stop");

            assertEquals("Timed$Api.handle",
                    Latencies.methodOf(Recording.read(files(jvm, "slow").get(0)).first("sampler.Span")));
        }
    }

    @Test
    void rotatedFilesAddUpAndAnotherConsumerGetsOnlyItsOwnMethods() throws Exception {
        try (RunningJvm jvm = new RunningJvm(scenario(Jdk.usual(), "onDemand")
                .agent("file=part-%n.jfr,rotate=200ms,flush=50ms,slow=50ms,latency=Timed$Api.tiny"))) {
            call(jvm, 1);
            Outcome other = jvm.tool("record", "-d", "300ms", "-o", "other.jfr", "slow=50ms,latency=Timed$Api.handle");
            call(jvm, 2);
            jvm.child().finish().succeeded();

            assertEquals(List.of("Timed$Api.handle"), List.copyOf(
                    Latencies.of(Recording.read(other.folder().resolve("other.jfr"))).events().keySet()));
            assertTrue(files(jvm, "part").size() > 1);
            String json = json(files(jvm, "part").toArray());
            assertEquals(2001, figure(json, "Timed$Api.tiny", "calls"));
            assertFalse(json.contains("\"Timed$Api.handle\",\"calls\""), json);
        }
    }

    private static void assertNoWarning(Outcome outcome) {
        assertFalse(outcome.err().contains("latency="), outcome::toString);
    }

    @Test
    void whatIsNotTimedGetsOneWarningFromTheCommandThatAskedForIt() throws Exception {
        try (RunningJvm jvm = new RunningJvm(scenario(Jdk.usual(), "onDemand"))) {
            assertContains(jvm.tool("record", "-d", "300ms", "-o", "calls.jfr", "latency=Timed.onDemand").err(),
                    "latency=Timed.onDemand: Timed.onDemand is not timed, as a thread stays in a loop");
            assertContains(jvm.tool("start", "ring=on,latency=Timed$Api.tin").err(), "Api.tin: matches no method");
            assertNoWarning(jvm.tool("set", "wait=20ms"));
            assertContains(jvm.tool("set", "latency=java.lang.Runtime.*Memory").err(), "3 methods are not timed");
            assertNoWarning(jvm.tool("set", "latency=java.lang.Runtime")); // Some of its methods are timed.
            assertContains(jvm.tool("set", "latency=Timed$Api.tin").err(), "Api.tin: matches no method");
            assertNoWarning(jvm.tool("set", "latency=Timed$Api.tiny"));
            assertNoWarning(jvm.tool("stop"));
        }
    }

    /** Times every class that the JVM can load from java.base, H2 and Clojure. */
    @Test
    void everyTimedClassVerifiesAndComputesTheSame() throws Exception {
        Jdk jdk = Jdk.all().get(Jdk.all().size() - 1);
        Jvm plain = new Jvm(jdk, "VerifyAllClasses", Workload.H2.runsOn(jdk)).jar(Project.JARS.resolve("h2.jar"))
                .jar(Project.JARS.resolve("clojure.jar")).flags("-XX:TieredStopAtLevel=1");
        Outcome before = plain.run().succeeded();
        Run run = plain.flags("-Xverify:all", "-Dlink=true").sampled("latency=*,memory=4gb,quiet").record();
        Latencies timed = Latencies.of(run.recording());

        assertEquals(before.out().lines().toList(), run.outcome().out().lines()
                .filter(line -> !line.startsWith("linked=")).toList());
        assertEquals(List.of(), run.outcome().agentLines().stream()
                .filter(line -> !line.contains("methods are not timed, which the report lists")).toList());
        assertTrue(timed.events().size() > 40_000 && timed.calls("clojure.lang.RT.first") > 1000);
        assertEquals(List.of(), timed.skipped().entrySet().stream()
                .filter(entry -> entry.getValue().matches(".*(malformed|refused|memory).*")).toList());
    }
}
