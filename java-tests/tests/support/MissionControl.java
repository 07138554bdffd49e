package tests.support;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.logging.Level;
import java.util.logging.Logger;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordingFile;
import org.openjdk.jmc.common.IMCFrame;
import org.openjdk.jmc.common.IMCStackTrace;
import org.openjdk.jmc.common.IMCType;
import org.openjdk.jmc.common.item.IItem;
import org.openjdk.jmc.common.item.IItemIterable;
import org.openjdk.jmc.common.item.IMemberAccessor;
import org.openjdk.jmc.common.unit.IQuantity;
import org.openjdk.jmc.common.util.FormatToolkit;
import org.openjdk.jmc.flightrecorder.JfrLoaderToolkit;

/** Reads a recording with the parser of JDK Mission Control, and holds it against the JDK's own reader. */
public final class MissionControl {
    /** The parser warns of each field and event type that it does not know. */
    private static final Logger LOG = Logger.getLogger("org.openjdk.jmc");
    private static final List<String> FIELDS = List.of("weight", "context.tag", "context.traceId", "context.spanId",
            "counter.name", "counter.unit", "counter.kind");

    static {
        LOG.setLevel(Level.SEVERE);
    }

    private MissionControl() { }

    /**
     * Asserts that both readers find the same events. Returns a line for each: its type, the values of FIELDS, and its
     * frames as Mission Control prints them.
     */
    public static List<String> assertReadsAll(Path file) throws Exception {
        List<String> expected = readWithJdk(file);
        List<String> found = read(file);
        assertEquals(countTypes(expected), countTypes(found), file::toString);
        for (int i = 0; i < expected.size(); i++) assertEquals(expected.get(i), found.get(i), file::toString);
        return found;
    }

    public static Map<String, Integer> countTypes(List<String> events) {
        Map<String, Integer> counts = new TreeMap<>();
        events.forEach(event -> counts.merge(event.split(" ", 2)[0], 1, Integer::sum));
        return counts;
    }

    private static List<String> read(Path file) throws Exception {
        List<String> events = new ArrayList<>();
        for (IItemIterable items : JfrLoaderToolkit.loadEvents(file.toFile())) {
            Map<String, IMemberAccessor<?, IItem>> fields = new HashMap<>();
            items.getType().getAccessorKeys().keySet().forEach(key ->
                    fields.put(key.getIdentifier().replace(':', '.'), items.getType().getAccessor(key)));
            for (IItem item : items) {
                StringBuilder line = new StringBuilder(items.getType().getIdentifier());
                for (String field : FIELDS) {
                    Object value = fields.containsKey(field) ? fields.get(field).getMember(item) : null;
                    line.append(' ').append(value instanceof IQuantity amount ? amount.longValue() : value);
                }
                if (fields.containsKey("stackTrace")
                        && fields.get("stackTrace").getMember(item) instanceof IMCStackTrace stack) {
                    for (IMCFrame frame : stack.getFrames()) {
                        IMCType type = frame.getMethod().getType();
                        line.append(' ').append(FormatToolkit.getType(type, true)).append('.')
                                .append(frame.getMethod().getMethodName()).append(" in ")
                                .append(type.getPackage().getName()).append(';');
                    }
                }
                events.add(line.toString());
            }
        }
        return events.stream().sorted().toList();
    }

    private static List<String> readWithJdk(Path file) throws Exception {
        List<String> events = new ArrayList<>();
        for (RecordedEvent event : RecordingFile.readAllEvents(file)) {
            StringBuilder line = new StringBuilder(event.getEventType().getName());
            for (String field : FIELDS) {
                Object value = event.hasField(field) ? event.getValue(field) : null;
                line.append(' ').append(value);
            }
            for (RecordedFrame frame : event.getStackTrace() == null ? List.<RecordedFrame>of()
                    : event.getStackTrace().getFrames()) {
                String name = frame.getMethod().getType().getName();
                boolean isJava = !frame.getType().matches("Native|C\\+\\+");
                String withoutSuffix = name.replaceAll("[.+]\\d.*", "");
                line.append(' ').append(name).append('.').append(frame.getMethod().getName()).append(" in ")
                        .append(withoutSuffix, 0, isJava ? Math.max(withoutSuffix.lastIndexOf('.'), 0) : 0).append(';');
            }
            events.add(line.toString());
        }
        return events.stream().sorted().toList();
    }
}
