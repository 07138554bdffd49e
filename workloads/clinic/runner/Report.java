package clinic;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads what the tool printed. Line numbers start at 1, and 0 stands for none. */
record Report(List<String> lines) {
    static final int FIRST_SCREEN = 20;
    static final int COLUMNS = 80;

    private static final Pattern ENTRY = Pattern.compile(" {0,2}(\\d+)\\. .*");
    private static final Pattern NONE = Pattern.compile(" {0,2}None.*");
    private static final Pattern COMMAND = Pattern.compile("\\s*(?:\\$ )?(sampler .*)");

    Report(String text) {
        this(text.lines().toList());
    }

    /** The first line of the first screen that names Class.method. */
    int lineOfMethod(String method) {
        return find(0, Pattern.compile("(?<![\\w$])" + Pattern.quote(method) + "(?![\\w$])").asPredicate());
    }

    /** Likewise for a word such as "heap". It counts only in a finding, as any report may mention it elsewhere. */
    int lineOfWord(String word) {
        Predicate<String> names = Pattern.compile("(?i)\\b" + Pattern.quote(word) + "\\b").asPredicate();
        int line = find(0, names);
        while (line > 0 && findingAt(line) == 0) line = find(line, names);
        return line;
    }

    /** The number of the finding that holds a line. Findings end at the next heading, which is not indented. */
    int findingAt(int line) {
        int finding = 0;
        for (int i = heading(); i > 0 && i < line; i++) {
            Matcher entry = ENTRY.matcher(lines.get(i));
            if (entry.matches()) {
                finding = Integer.parseInt(entry.group(1));
            } else if (lines.get(i).matches("\\S.*") && !COMMAND.matcher(lines.get(i)).matches()) {
                return 0;
            }
        }
        return finding;
    }

    /** Whether the report says that there is no finding. One without the heading does not. */
    boolean hasNoFinding() {
        return heading() > 0 && lines.stream().skip(heading()).filter(line -> !line.isBlank()).findFirst()
                .filter(NONE.asMatchPredicate()).isPresent();
    }

    /** The first command that begins on the first screen after a line, with its continuation lines. */
    Optional<String> commandAfter(int line) {
        int at = find(line, COMMAND.asMatchPredicate());
        if (at == 0) return Optional.empty();
        String command = COMMAND.matcher(lines.get(at - 1)).replaceFirst("$1");
        while (command.endsWith("\\") && at < lines.size()) command += "\n" + lines.get(at++);
        return Optional.of(command);
    }

    int width() {
        return lines.stream().mapToInt(line -> line.codePointCount(0, line.length())).max().orElse(0);
    }

    private int heading() {
        return find(0, line -> line.startsWith("Findings"));
    }

    private int find(int after, Predicate<String> wanted) {
        for (int i = after; i < Math.min(FIRST_SCREEN, lines.size()); i++) {
            if (wanted.test(lines.get(i))) return i + 1;
        }
        return 0;
    }
}
