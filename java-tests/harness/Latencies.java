package harness;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedMethod;

/** The sampler.MethodLatency events of a recording, by pkg.Class.method. */
public record Latencies(Map<String, List<RecordedEvent>> events) {
    public static Latencies of(Recording recording) {
        return new Latencies(recording.events("sampler.MethodLatency").stream()
                .collect(Collectors.groupingBy(Latencies::methodOf, TreeMap::new, Collectors.toList())));
    }

    /** Empty for an event without a method. */
    public static String methodOf(RecordedEvent event) {
        RecordedMethod method = event.getValue("method");
        return method == null ? "" : method.getType().getName() + "." + method.getName();
    }

    public long sum(String method, String field) {
        return events.getOrDefault(method, List.of()).stream().mapToLong(event -> event.getLong(field)).sum();
    }

    public long calls(String method) {
        return sum(method, "calls");
    }

    /** Why each method that is not timed is not. */
    public Map<String, String> skipped() {
        Map<String, String> reasons = new TreeMap<>();
        events.forEach((method, list) -> list.stream().filter(event -> event.getString("skipped") != null)
                .forEach(event -> reasons.put(method, event.getString("skipped"))));
        return reasons;
    }
}
