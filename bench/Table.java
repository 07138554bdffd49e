package bench;

import harness.Collector;
import java.util.Arrays;
import java.util.Collections;
import java.util.Locale;
import java.util.stream.Collectors;

/** A Markdown table, printed row by row so that a long run shows its progress. */
final class Table implements AutoCloseable {
    static final String NONE = "-";

    Table(String caption, String... headings) {
        System.out.println(caption + "\n");
        row((Object[]) headings);
        row(Collections.nCopies(headings.length, "---").toArray());
    }

    void row(Object... cells) {
        System.out.println(Arrays.stream(cells).map(String::valueOf).collect(Collectors.joining(" | ", "| ", " |")));
    }

    static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }

    static String title(Collector collector) {
        return switch (collector) {
            case SERIAL -> "Serial";
            case PARALLEL -> "Parallel";
            case Z -> "ZGC";
            case GENERATIONAL_Z -> "generational ZGC";
            case SHENANDOAH -> "Shenandoah";
            default -> collector.name();
        };
    }

    static String verdict(boolean met) {
        return met ? "met" : "**missed**";
    }

    @Override
    public void close() {
        System.out.println();
    }
}
