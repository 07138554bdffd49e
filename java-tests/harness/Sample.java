package harness;

import java.time.Instant;
import java.util.Set;
import jdk.jfr.consumer.RecordedThread;

/**
 * One sample, from an event of this type. The weight and the span are in nanoseconds. The virtual
 * thread is null unless one is mounted; the thread is then its carrier.
 */
public record Sample(String type, Instant time, RecordedThread thread, RecordedThread virtualThread, String state,
        long weight, long span, String vmTag, Context context, Stack stack, boolean isUneven) {
    public static final String RUNNING = "jdk.ExecutionSample";
    public static final String IN_NATIVE = "jdk.NativeMethodSample";
    public static final String WAITING = "sampler.WaitSample";

    private static final Set<String> JAVA_TAGS = Set.of("interpreter", "c1", "c2", "stub");

    public String threadName() {
        if (thread == null) return "";
        return thread.getJavaName() != null ? thread.getJavaName() : String.valueOf(thread.getOSName());
    }

    /** Whether the sample falls under the option `java`, and not under `native`. */
    public boolean isJavaTime() {
        return type.equals(RUNNING) && JAVA_TAGS.contains(vmTag);
    }

    public boolean waitsForCpu() {
        return "STATE_WAITING_FOR_CPU".equals(state);
    }
}
