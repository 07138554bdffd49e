package tests.cli.commands;

import static harness.Installation.BUILT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tests.support.Checks.assertContains;

import harness.Child;
import harness.Installation;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Project;
import harness.Recording;
import harness.RunningJvm;
import harness.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** sampler record keeps its recording in the user's cache folder. */
class CacheTest {
    private static final String KEPT = "sampler: kept the recording in ";
    private static RunningJvm jvm;

    @BeforeAll
    static void startJvm() throws Exception {
        jvm = new RunningJvm(new Jvm(Jdk.usual(), "Hoarding").agent("start=off"));
    }

    @AfterAll
    static void endJvm() throws Exception {
        jvm.child().finish();
    }

    private static Installation cachingIn(Path cache) {
        return BUILT.through("env", "XDG_CACHE_HOME=" + cache);
    }

    private static Outcome record(Installation tool, Object... flags) throws Exception {
        Stream<Object> words = Stream.of("record", jvm.child().pid(), "-d", "300ms");
        return tool.run(Stream.concat(words, Stream.of(flags)).toArray()).succeeded();
    }

    private static List<Path> keptBy(Outcome outcome) {
        return outcome.agentLines().stream().filter(line -> line.startsWith(KEPT))
                .map(line -> Path.of(line.substring(KEPT.length()))).toList();
    }

    @Test
    void theKeptFileGivesTheSameResultAndEveryOtherView() throws Exception {
        Path cache = Project.newFolder();
        Outcome outcome = record(cachingIn(cache), "--view", "wall", "--format", "collapsed");
        Path kept = keptBy(outcome).get(0);

        assertEquals(cache.resolve("sampler"), kept.getParent());
        assertContains(outcome.out(), "Hoarding.work");
        assertEquals(Tool.parseCollapsed(outcome.out()), Tool.collapse(kept, "--view", "wall"));
        assertTrue(Recording.read(kept).settings().getLong("lockThreshold") > 0);
    }

    @Test
    void itIsKeptUnlessTheOutputHoldsAllOfItOrTheUserDeclines() throws Exception {
        Path cache = Project.newFolder();
        assertEquals(List.of(), keptBy(record(cachingIn(cache), "-o", "a.jfr")));
        assertEquals(List.of(), keptBy(record(cachingIn(cache), "--no-cache")));
        assertEquals(List.of(), keptBy(record(BUILT.through("env", "XDG_CACHE_HOME=" + cache, "SAMPLER_CACHE=off"))));
        assertFalse(Files.exists(cache.resolve("sampler")));

        assertEquals(1, keptBy(record(cachingIn(cache))).size());
        assertEquals(1, keptBy(record(cachingIn(cache), "-o", "a.html")).size());
        assertEquals(1, keptBy(record(cachingIn(cache), "-o", "a.jfr", "--thread", "work")).size());
    }

    @Test
    void runsThatEndTogetherEachKeepTheirOwn() throws Exception {
        Installation tool = cachingIn(Project.newFolder());
        List<Child> runs = new ArrayList<>();
        for (int i = 0; i < 4; i++) runs.add(tool.start("record", jvm.child().pid(), "-d", "500ms"));
        List<Path> kept = new ArrayList<>();
        for (Child run : runs) kept.addAll(keptBy(run.finish().succeeded()));

        assertEquals(4, kept.stream().distinct().count());
        for (Path file : kept) assertTrue(Recording.read(file).wall().count() > 0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"ro", "size=4k"})
    void aReadOnlyOrFullDiskCostsOnlyTheCopy(String mountOption) throws Exception {
        Path cache = Project.newFolder();
        assumeTrue(Child.run("unshare", "-m", "mount", "-t", "tmpfs", "none", cache).status() == 0,
                "this user cannot have a mount namespace");
        Outcome outcome = record(BUILT.through("unshare", "-m", "sh", "-c", "mount -t tmpfs -o " + mountOption
                + " none \"$0\" && XDG_CACHE_HOME=$0 exec \"$@\"", cache), "--view", "wall", "--format", "collapsed");

        assertContains(outcome.out(), "Hoarding.work");
        assertContains(outcome.err(), "warning: the recording is not kept", "XDG_CACHE_HOME");
    }
}
