package harness;

import java.util.Objects;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedObject;

/** The tag, trace id and span id of an event. A part that the thread did not have is empty. */
public record Context(String tag, String trace, String span) {
    public static final Context NONE = new Context("", "", "");

    public static Context of(RecordedEvent event) {
        RecordedObject context = event.hasField("context") ? event.getValue("context") : null;
        return context == null ? NONE : new Context(text(context, "tag"), text(context, "traceId"),
                text(context, "spanId"));
    }

    /** A context as the programs make it: both halves of the trace id and the span id are the same number. */
    public static Context of(String tag, long number) {
        String hex = "%016x".formatted(number);
        return new Context(tag, hex + hex, hex);
    }

    private static String text(RecordedObject context, String field) {
        return Objects.requireNonNullElse(context.getString(field), "");
    }

    public long number() {
        return span.isEmpty() ? 0 : Long.parseUnsignedLong(span, 16);
    }

    public boolean isTorn() {
        return !trace.equals(span + span);
    }
}
