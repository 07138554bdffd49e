package harness;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import jdk.jfr.consumer.RecordedEvent;

/** Counters' values as text, by name. */
public final class Counters {
    private Counters() { }

    /** The output of `sampler counters` for a pid or a file. */
    public static Map<String, String> of(Object source) throws Exception {
        Map<String, String> values = new TreeMap<>();
        Tool.run("counters", source).succeeded().out().lines().skip(1).map(line -> line.split(" +", 4))
                .forEach(cells -> values.put(cells[0], cells[3]));
        return values;
    }

    /** Parses the name=value lines of jstat or jcmd. */
    public static Map<String, String> parse(String text) {
        Map<String, String> values = new TreeMap<>();
        text.lines().map(line -> line.split("=", 2)).filter(parts -> parts.length == 2)
                .forEach(parts -> values.put(parts[0], parts[1].replaceAll("^\"|\"$", "").strip()));
        return values;
    }

    /** Each value in the recording, in order. */
    public static Map<String, List<String>> history(Recording recording) {
        Map<String, List<String>> values = new TreeMap<>();
        for (RecordedEvent event : recording.events("sampler.Counter")) {
            values.computeIfAbsent(event.getString("counter.name"), name -> new ArrayList<>())
                    .add(event.getString("text") != null ? event.getString("text") : "" + event.getLong("value"));
        }
        return values;
    }
}
