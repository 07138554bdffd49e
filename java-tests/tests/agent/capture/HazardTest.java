package tests.agent.capture;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertContains;
import static tests.support.Checks.assertEnough;
import static tests.support.Checks.assertNone;
import static tests.support.Checks.assertShare;

import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Project;
import harness.Run;
import harness.Samples;
import harness.Stack;
import harness.Tool;
import harness.WrongFrames;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tests.support.Cases;
import tests.support.OnEveryJdk;

/** Things that applications do and that break profilers. programs/Hazards exits with an error if it notices harm. */
class HazardTest {
    private static final String DENSE = "interval=100us";

    private static Jvm hazards(Jdk jdk, String steps) {
        return new Jvm(jdk, (Object[]) ("Hazards " + steps).split(" "));
    }

    @Test
    void mallocDlopenAndThrowGoOnAndNoSampleIsInTheWrongLibrary() throws Exception {
        Samples samples = hazards(Jdk.usual(), "malloc=1000 dlopen=400 throw=300").sampled(DENSE).record().samples();

        assertNone(samples.where(sample -> WrongFrames.areIn(sample.stack())));
        for (String frame : List.of("even_work", "odd_work", "Hazards.malloc", "__cxa_throw")) {
            assertEnough(samples.holding(frame));
        }
    }

    @Test
    void errnoRegistersAndTheMaskStayEvenAtTheEndOfASmallStack() throws Exception {
        Samples samples = hazards(Jdk.usual(), "state=1500 smallStack=8 overflow=20").sampled(DENSE).record().samples();

        assertEnough(samples.holding("Hazards.keepState"));
        assertEnough(samples.onThread("small stack").holding("registers_stay"));
        assertEnough(samples.holding("Hazards.descend"));
    }

    @OnEveryJdk
    void aThreadThatStaysAttachedThroughARestartLeavesNothingDangling(Jdk jdk) throws Exception {
        String options = "file=off,ring=on,quiet" + (jdk.version() >= 11 ? ",alloc=512k,lock=1ms" : "");

        new Jvm(jdk, "RestartWhileAttached", options).withApi().agent(options).run().succeeded();
    }

    /**
     * MALLOC_PERTURB_ makes glibc overwrite freed memory, so a class file that is read after being freed cannot be
     * parsed.
     */
    @OnEveryJdk
    void anotherAgentsRedefinitionIsNeitherUndoneNorReadAfterItIsFreed(Jdk jdk) throws Exception {
        Jvm jvm = new Jvm(jdk, "RedefineRace").withApi().environment("MALLOC_PERTURB_", 165)
                .environment("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0");

        assertEquals("", jvm.sampled("quiet").run().succeeded().err().replaceAll(".*matches no method.*\n", ""));
    }

    static Stream<Arguments> modes() {
        return Stream.concat(Cases.combinations(Jdk.all(), List.of("-Xcheck:jni")),
                Cases.combinations(List.of(Jdk.usual()), List.of("-Xint", "-Xcomp -XX:TieredStopAtLevel=1")));
    }

    @ParameterizedTest
    @MethodSource("modes")
    void classesThatAreUnloadedRedefinedAndDeoptimisedKeepTheirNames(Jdk jdk, String flags) throws Exception {
        String steps = flags.equals("-Xint") ? "unload=10 redefined=5" : "unload=120 redefined=1000 deoptimise=32";
        Run run = hazards(jdk, steps + " redefine=6 allocate=10 contend=3")
                .flags(flags.split(" ")).flags("-XX:ReservedCodeCacheSize=4m")
                .sampled(DENSE + ",lock=100us,calls=Hazards*,hot-check=sync"
                        + (jdk.version() >= 11 ? ",alloc=64kb,live" : "")).record();
        Samples hosts = run.samples().holding("Hazards.hostEven");
        // JDK 8 warns of its own launcher, which has no Java frames.
        String complaints = (run.outcome().out() + run.outcome().err()).replaceAll("WARNING.*\n(?!\tat)", "");

        assertFalse(complaints.contains("WARNING") || complaints.contains("FATAL"), run.outcome()::toString);
        assertNone(run.samples().where(sample -> WrongFrames.areIn(sample.stack())));
        assertShare(0.5, hosts, sample -> WrongFrames.hasGuest(sample.stack(), "[02468]"));
        assertEnough(run.samples().holding("Hazards$Changing.spin"));
    }

    /** The filter leaves the owner out, so the signals that find it running come from a timer of its own. */
    @Test
    void theOwnerOfALockIsNeverInterruptedInASystemCall() throws Exception {
        Run run = hazards(Jdk.usual(), "holdNewLocks=60").sampled("thread=waiter,lock=1ms").record();

        assertTrue(run.recording().events("sampler.LockBlame").stream()
                .anyMatch(event -> Stack.of(event.getStackTrace()).holds("Hazards.waitInSystemCalls")));
    }

    /** With this heap, a fork takes many intervals, and the kernel restarts it whenever a signal is pending. */
    @Test
    void aForkFinishesAndItsChildInheritsNothingAndInterruptsNobody() throws Exception {
        Run run = hazards(Jdk.usual(), "fork=100 systemCalls=60").through("env", "--block-signal=CHLD")
                .flags("-Xms128m", "-XX:+AlwaysPreTouch").sampled(DENSE + ",stream=stream").record();
        String descriptors = Files.readString(run.outcome().folder().resolve("children.txt"));
        String withoutAgent = Files.readString(hazards(Jdk.usual(), "fork=1").run().folder().resolve("children.txt"));

        assertEnough(run.samples().holding("Hazards.forkAndExec"));
        assertContains(descriptors, "children.txt");
        for (String ours : List.of(Jvm.FILE, "/stream\n", "/task\n")) {
            assertFalse(descriptors.contains(ours), descriptors);
        }
        // The JDK itself leaks a socket to the child.
        assertEquals(withoutAgent.split("socket:").length, descriptors.split("socket:").length, descriptors);
    }

    @Test
    void aStackBeyondDepthIsMarkedInEveryExport() throws Exception {
        Path file = new Jvm(Jdk.usual(), "Deep", 100).sampled("interval=4ms,depth=20").record().file();

        for (String format : List.of("collapsed", "speedscope", "pprof", "otlp")) {
            Path export = file.resolveSibling("export-" + format);
            Tool.run("convert", file, "--format", format, "-o", export).succeeded();
            boolean isPacked = Files.readAllBytes(export)[0] == 0x1f;
            try (InputStream raw = Files.newInputStream(export)) {
                byte[] bytes = (isPacked ? new GZIPInputStream(raw) : raw).readAllBytes();
                assertTrue(new String(bytes, StandardCharsets.ISO_8859_1).contains("[truncated]"), format);
            }
        }
    }

    @Test
    void aJdkThatIsReplacedOnDiskKeepsTheNamesOfTheMappedCode() throws Exception {
        Jdk jdk = new Jdk(Jdk.host().version(), Project.newFolder().resolve("jdk"));
        Child.run("cp", "--recursive", "--symbolic-link", Jdk.host().home(), jdk.home()).succeeded();
        // These files locate the JDK from their own paths, so they must be copies and not links.
        for (String name : List.of("bin/java", "lib/libjli.so", "lib/server/libjvm.so")) {
            Child.run("cp", "--remove-destination", Jdk.host().home().resolve(name), jdk.home().resolve(name))
                    .succeeded();
        }
        Path library = jdk.home().resolve("lib/server/libjvm.so");
        String upgraded = Files.readString(library, StandardCharsets.ISO_8859_1).replace("JVM_", "NEW_")
                .replaceFirst("(?s)(\4\0\0\0\24\0\0\0\3\0\0\0GNU\0).{8}", "$1upgraded");

        try (Child jvm = new Jvm(jdk, "DefineClasses").withApi().agent("start=off").start()) {
            jvm.awaitOutput("ready");
            Files.delete(library);
            Files.writeString(library, upgraded, StandardCharsets.ISO_8859_1);
            Samples samples = Run.of(jvm.finish().succeeded()).samples();

            assertEnough(samples.holding("JVM_DefineClassWithSource").holding("Hazards.loadGuests"));
            assertEquals(List.of(), samples.list().stream().flatMap(sample -> sample.stack().names().stream())
                    .filter(name -> name.startsWith("NEW_")).toList());
        }
    }
}
