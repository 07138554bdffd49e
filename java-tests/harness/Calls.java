package harness;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedMethod;

/** The call counts in a recording, by method name: entries and back-edges, or why the method was not counted. */
public record Calls(Map<String, List<Long>> counts, Map<String, String> skipped) {
    public static Calls of(Recording recording) {
        Calls calls = new Calls(new HashMap<>(), new HashMap<>());
        for (RecordedEvent event : recording.events("sampler.MethodCount")) {
            RecordedMethod method = event.getValue("method");
            String name = method.getType().getName() + "." + method.getName();
            if (event.getString("skipped") != null) {
                calls.skipped.put(name, event.getString("skipped"));
                continue;
            }
            calls.counts.merge(name, List.of(event.getLong("entries"), event.getLong("backedges")),
                    (a, b) -> List.of(a.get(0) + b.get(0), a.get(1) + b.get(1)));
        }
        return calls;
    }
}
