package harness;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Runs build/bin/sampler. */
public final class Tool {
    private Tool() { }

    public static Outcome run(Object... arguments) throws Exception {
        return Child.run(Stream.concat(Stream.of(Project.TOOL), Stream.of(arguments)).toArray());
    }

    /** Converts a recording to collapsed stacks, and returns each stack's value. */
    public static Map<String, Long> collapse(Path file, String... flags) throws Exception {
        Stream<Object> arguments = Stream.of("convert", file, "--format", "collapsed", "-o", "-");
        return parseCollapsed(run(Stream.concat(arguments, Stream.of(flags)).toArray()).succeeded().out());
    }

    public static Map<String, Long> parseCollapsed(String text) {
        Map<String, Long> stacks = new LinkedHashMap<>();
        for (String line : text.lines().toList()) {
            int space = line.lastIndexOf(' ');
            stacks.merge(line.substring(0, space), Long.parseLong(line.substring(space + 1)), Long::sum);
        }
        return stacks;
    }

    /** The sum of the stacks that contain the text. */
    public static long total(Map<String, Long> stacks, String text) {
        return stacks.entrySet().stream().filter(stack -> stack.getKey().contains(text))
                .mapToLong(Map.Entry::getValue).sum();
    }
}
