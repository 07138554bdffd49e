package harness;

import java.time.Instant;
import java.util.Set;
import jdk.jfr.consumer.RecordedThread;

/** One sample. The weight is in nanoseconds. */
public record Sample(Instant time, RecordedThread thread, long weight, String vmTag, Stack stack) {
    private static final Set<String> JAVA_TAGS = Set.of("interpreter", "c1", "c2", "stub");

    public String threadName() {
        if (thread == null) return "";
        return thread.getJavaName() != null ? thread.getJavaName() : String.valueOf(thread.getOSName());
    }

    /** Whether it belongs to the java interval, and not to the native one. */
    public boolean isJavaTime() {
        return JAVA_TAGS.contains(vmTag);
    }
}
