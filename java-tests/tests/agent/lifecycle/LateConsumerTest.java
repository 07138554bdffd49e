package tests.agent.lifecycle;

import static harness.Installation.BUILT;
import static org.junit.jupiter.api.Assertions.assertEquals;

import harness.AttachTarget;
import harness.Calls;
import harness.Jdk;
import harness.Jvm;
import harness.Recording;
import harness.Run;
import harness.Tool;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What a tool gets that joins a recording which has been running for a while. */
class LateConsumerTest {
    private static final int THREADS = 2000;

    private static AttachTarget parkedThreads(int count, String options) throws Exception {
        return new AttachTarget(new Jvm(Jdk.usual(), "ParkedThreads", count).sampled(options));
    }

    private static Run record(AttachTarget target, String options) throws Exception {
        return Run.of(BUILT.run("record", target.pid(), "-o", Jvm.FILE, options).succeeded());
    }

    @Test
    void aFollowerSeesTheLiveObjectsThatWereAllocatedBeforeItJoined() throws Exception {
        try (AttachTarget target = parkedThreads(0, "alloc=16k,live")) {
            Map<String, Long> stacks = Tool.collapse(record(target, "--duration=500ms").file(), "--view", "live");

            assertEquals(20e6, Tool.total(stacks, "ParkedThreads.retain;"), 4e6);
        }
    }

    /** The names of the threads fill its buffers, so an early flush comes right before the periodic one. */
    @Test
    void aToolWithASmallShareOfMemoryIsNotTakenForASlowReader() throws Exception {
        try (AttachTarget target = parkedThreads(THREADS, "wait=100ms,memory=8mb")) {
            Recording recording = record(target, "--duration=1500ms").recording();

            assertEquals(0, recording.health("droppedSlowReader"));
            assertEquals(THREADS * 1.5e9,
                    recording.blocked().where(sample -> sample.threadName().startsWith("parked")).nanos(),
                    THREADS * 0.3e9);
        }
    }

    @Test
    void aMethodThatAnotherConsumerCountsAlreadyIsListedEvenIfItIsNeverCalled() throws Exception {
        try (Subscribers jvm = new Subscribers(Jdk.usual(), 4)) {
            jvm.start("calls=Steps$Calls.first");
            Recording recording = jvm.record("calls=Steps$Calls.first").leave();

            assertEquals(Map.of("Steps$Calls.first", List.of(0L, 0L)), Calls.of(recording).counts());
        }
    }
}
