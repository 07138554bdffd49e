package harness;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedStackTrace;
import jdk.jfr.consumer.RecordingFile;

/**
 * A JFR file as the JDK's own reader sees it, so that no check depends on our reader. `samples` stand for CPU time, and
 * `blocked` for time off the CPU.
 */
public record Recording(Path file, Samples samples, Samples blocked, List<RecordedEvent> otherEvents) {
    /** The event of async-profiler's wall mode. One event stands for several samples. */
    private static final String WALL_CLOCK = "profiler.WallClockSample";
    private static final Set<String> SAMPLE_EVENTS =
            Set.of(Sample.RUNNING, Sample.IN_NATIVE, Sample.WAITING, WALL_CLOCK);

    public static Recording read(Path file) throws IOException {
        return read(file, 0);
    }

    /** For other profilers, whose samples have no weight: each stands for the interval, and none counts as blocked. */
    public static Recording read(Path file, long intervalNanos) throws IOException {
        List<Sample> samples = new ArrayList<>();
        List<Sample> blocked = new ArrayList<>();
        List<RecordedEvent> others = new ArrayList<>();
        Map<RecordedStackTrace, Stack> stacks = new IdentityHashMap<>();
        for (RecordedEvent event : RecordingFile.readAllEvents(file)) {
            String type = event.getEventType().getName();
            if (!SAMPLE_EVENTS.contains(type)) {
                others.add(event);
                continue;
            }
            boolean ours = event.hasField("weight");
            boolean isBlocked = ours && !type.equals(Sample.RUNNING);
            long weight = ours ? event.getLong("weight")
                    : intervalNanos * (type.equals(WALL_CLOCK) ? event.getLong("samples") : 1);
            (isBlocked ? blocked : samples).add(new Sample(type, event.getStartTime(), event.getThread("sampledThread"),
                    ours ? event.getThread("virtualThread") : null, event.getString("state"), weight,
                    isBlocked ? event.getLong("span") : 0, ours ? event.getString("vmTag") : null, Context.of(event),
                    stacks.computeIfAbsent(event.getStackTrace(), Stack::of),
                    event.hasField("uneven") && event.getBoolean("uneven")));
        }
        return new Recording(file, new Samples(samples), new Samples(blocked), others);
    }

    /** Every sample, running or not. */
    public Samples wall() {
        return new Samples(Stream.concat(samples.list().stream(), blocked.list().stream()).toList());
    }

    /** A copy of the file in which the stripped libraries have build ids that no debug file has. */
    public Path withoutDebugFiles() throws IOException {
        String bytes = Files.readString(file, StandardCharsets.ISO_8859_1);
        List<String> ids = wall().list().stream().flatMap(sample -> sample.stack().frames().stream())
                .filter(frame -> frame.owner().getName().equals("stripped"))
                .map(frame -> frame.owner().getString("buildId")).filter(id -> id != null).distinct().toList();
        for (String id : ids) bytes = bytes.replace(id, new StringBuilder(id).reverse());
        return Files.writeString(Project.newFolder().resolve(Jvm.FILE), bytes, StandardCharsets.ISO_8859_1);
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
