package harness;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How a process ended, what it printed, and how long it took. */
public record Outcome(List<String> command, Path folder, long pid, int status, String out, String err, long nanos) {
    private static final Pattern NUMBER = Pattern.compile("^([^=\\n]+)=(-?\\d+)\\n", Pattern.MULTILINE);
    private static final int SHOWN_CHARACTERS = 3000;

    /** Returns this, or fails unless the status is 0. */
    public Outcome succeeded() {
        if (status != 0) throw new AssertionError("failed: " + this);
        return this;
    }

    /** The name=number lines of the standard output. If a name is repeated, its last number counts. */
    public Map<String, Long> numbers() {
        Map<String, Long> numbers = new LinkedHashMap<>();
        for (Matcher line = NUMBER.matcher(out); line.find();) {
            numbers.put(line.group(1), Long.parseLong(line.group(2)));
        }
        return numbers;
    }

    public long number(String name) {
        Long number = numbers().get(name);
        if (number == null) throw new AssertionError(name + " was not printed: " + this);
        return number;
    }

    /** The agent's own lines on the standard error. */
    public List<String> agentLines() {
        return err.lines().filter(line -> line.startsWith("sampler: ")).toList();
    }

    @Override
    public String toString() {
        return "status " + status + " in " + folder + "\n$ " + String.join(" ", command)
                + "\nstdout: " + shorten(out) + "\nstderr: " + shorten(err);
    }

    private static String shorten(String text) {
        return text.length() > SHOWN_CHARACTERS ? text.substring(0, SHOWN_CHARACTERS) + "..." : text;
    }
}
