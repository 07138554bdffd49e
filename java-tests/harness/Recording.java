package harness;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedStackTrace;
import jdk.jfr.consumer.RecordedThread;
import jdk.jfr.consumer.RecordingFile;

/** A JFR file as the JDK's own reader sees it, so that no check rests on our reader. */
public record Recording(Path file, Samples samples, List<RecordedEvent> otherEvents) {
    private static final Set<String> SAMPLE_EVENTS = Set.of("jdk.ExecutionSample", "jdk.NativeMethodSample");

    public static Recording read(Path file) throws IOException {
        return read(file, 0);
    }

    /** For other profilers, whose samples have no weight: each stands for the interval. */
    public static Recording read(Path file, long intervalNanos) throws IOException {
        List<Sample> samples = new ArrayList<>();
        List<RecordedEvent> others = new ArrayList<>();
        Map<RecordedStackTrace, Stack> stacks = new IdentityHashMap<>();
        for (RecordedEvent event : RecordingFile.readAllEvents(file)) {
            if (!SAMPLE_EVENTS.contains(event.getEventType().getName())) {
                others.add(event);
                continue;
            }
            RecordedThread thread = event.getThread("sampledThread");
            samples.add(new Sample(event.getStartTime(), thread,
                    event.hasField("weight") ? event.getLong("weight") : intervalNanos,
                    event.hasField("vmTag") ? event.getString("vmTag") : null,
                    stacks.computeIfAbsent(event.getStackTrace(), Stack::of)));
        }
        return new Recording(file, new Samples(samples), others);
    }

    public List<RecordedEvent> events(String type) {
        return otherEvents.stream().filter(event -> event.getEventType().getName().equals(type)).toList();
    }

    public RecordedEvent first(String type) {
        return events(type).stream().findFirst().orElseThrow(() -> new AssertionError("no " + type + " in " + file));
    }

    public RecordedEvent settings() {
        return first("sampler.Settings");
    }

    /** The sum of the sampler.Health fields whose whole name matches the pattern. */
    public long health(String pattern) {
        List<String> fields = first("sampler.Health").getFields().stream()
                .map(field -> field.getName()).filter(name -> name.matches(pattern)).toList();
        if (fields.isEmpty()) throw new AssertionError("sampler.Health has no field " + pattern);
        return events("sampler.Health").stream()
                .mapToLong(event -> fields.stream().mapToLong(event::getLong).sum()).sum();
    }
}
