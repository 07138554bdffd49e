package tests.agent.output;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertAll;
import static tests.support.Checks.assertEnough;
import static tests.support.Streams.readEach;
import static tests.support.Streams.recordingsIn;

import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Project;
import harness.Recording;
import harness.Run;
import harness.RunningJvm;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tests.support.Cases;
import tests.support.Checks;
import tests.support.Streams;

/** Following a recording live: a folder, a FIFO and the socket. */
class StreamTest {
    private static final int START_OFFSET = 32;
    private static final int DURATION_OFFSET = 40;

    static List<Jdk> readers() {
        return Cases.jdksFrom(17, "event streams");
    }

    @ParameterizedTest
    @MethodSource("readers")
    void theJdksEventStreamGetsEverySampleWhileTheJvmRuns(Jdk reader) throws Exception {
        try (RunningJvm jvm = Streams.busy(Jdk.all().get(0), "stream=live,java=4ms,native=off,thread=compute*,file="
                + Jvm.FILE);
                Child streamReader = new Jvm(reader, "StreamReader", jvm.file("live")).start()) {
            streamReader.await("samples of several flushes", () -> streamReader.output().lines().count() > 200);
            List<String> delivered = streamReader.output().lines().limit(200).map(line -> line.split(" ", 3)[2])
                    .toList();
            List<String> written = jvm.finish().samples().list().stream().map(sample ->
                    sample.thread().getJavaThreadId() + " " + sample.stack().names()
                            .get(sample.stack().names().size() - 1)
                            .replaceAll(".*\\.", "")).toList();

            assertTrue(Collections.indexOfSubList(written, delivered) >= 0, () -> delivered + " is not in " + written);
            assertEquals("", streamReader.finish().succeeded().err());
            assertNoSmallGaps(Streams.recordingsIn(jvm.file("live")));
        }
    }

    /** The JDK's reader can skip a chunk that does not begin where the last one ends. */
    private static void assertNoSmallGaps(List<Path> chunks) throws Exception {
        assertTrue(chunks.size() > 1);
        for (int i = 1; i < chunks.size(); i++) {
            ByteBuffer last = ByteBuffer.wrap(Files.readAllBytes(chunks.get(i - 1)));
            long gap = ByteBuffer.wrap(Files.readAllBytes(chunks.get(i))).getLong(START_OFFSET)
                    - last.getLong(START_OFFSET) - last.getLong(DURATION_OFFSET);
            assertTrue(gap == 0 || gap >= 10_000_000, gap + " ns before " + chunks.get(i));
        }
    }

    @Test
    void oldChunksLeaveTheFolderAndEachThatIsLeftStandsAlone() throws Exception {
        try (RunningJvm jvm = Streams.busy(Jdk.usual(), "stream=live,file=off,interval=4ms,flush=10ms")) {
            Path first = recordingsIn(jvm.file("live")).get(0);
            jvm.child().await("the first chunk to go", () -> Files.notExists(first));
            jvm.child().finish().succeeded();
            List<Path> left = recordingsIn(jvm.file("live"));

            assertEquals(600, left.size());
            assertAll(readEach(left.subList(400, 600)).onThread("computeAndPoll"), sample -> sample.stack().isNamed());
        }
    }

    @Test
    void aFifoGetsWholeChunksAndItsReaderMayComeAndGo() throws Exception {
        Path fifo = Project.newFolder().resolve("pipe");
        Child.run("mkfifo", fifo).succeeded();
        try (RunningJvm jvm = Streams.busy(Jdk.usual(), "interval=4ms,flush=20ms,file=" + fifo)) {
            Child.run("head", "-c", 100, fifo).succeeded();
            jvm.awaitMore("samples", 50);
            try (Child reader = Streams.shell("cat " + fifo + " > " + Jvm.FILE)) {
                reader.await("a chunk", () -> reader.folder().resolve(Jvm.FILE).toFile().length() > 0);
                jvm.awaitMore("samples", 50);
                jvm.tool("stop");
                Recording read = Run.of(reader.finish().succeeded()).recording();

                assertEnough(read.samples().holding("Waits.computeAndPoll"));
                assertTrue(read.wall().count() + read.health("droppedSlowReader") <= jvm.status("samples"));
            }
            jvm.child().finish().succeeded();
        }
    }

    @Test
    void whatAStalledReaderMissesIsCountedAndCostsTheFileNothing() throws Exception {
        try (RunningJvm jvm = Streams.busy(Jdk.usual(), "interval=2ms,flush=10ms,memory=8mb,file=" + Jvm.FILE);
                Child reader = Streams.shell("\"$0\" stream " + jvm.child().pid()
                        + " | (until [ -e go ]; do sleep 0.05; done; cat > " + Jvm.FILE + ")")) {
            jvm.awaitMore("missedByReaders", 50);
            Files.createFile(reader.folder().resolve("go"));
            jvm.awaitMore("samples", 200);
            jvm.tool("stop");
            Recording read = Run.of(reader.finish().succeeded()).recording();
            long missed = jvm.status("missedByReaders");
            Run run = jvm.finish();

            assertEquals(missed, read.health("droppedSlowReader"));
            assertEquals(read.health("samples"), read.wall().count() + missed);
            assertEquals(0, run.recording().health("dropped.*"));
            assertEquals(run.recording().health("samples"), run.recording().wall().count());
            Checks.assertOneAgentLine(run.outcome(), "too slow");
        }
    }

    @Test
    void aReaderThatDiesIsForgotten() throws Exception {
        try (RunningJvm jvm = Streams.busy(Jdk.usual(), "flush=20ms,file=" + Jvm.FILE);
                Child reader = Streams.shell("exec \"$0\" stream " + jvm.child().pid())) {
            jvm.child().await("the reader", () -> jvm.status("readers") == 1);
            reader.kill();

            jvm.child().await("the reader to go", () -> jvm.status("readers") == 0);
            jvm.awaitMore("samples", 20);
            assertEquals(List.of(), jvm.finish().outcome().agentLines());
        }
    }
}
