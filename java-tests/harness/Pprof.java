package harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A pprof file, as pprof's own reader prints it. `type` names its sample types, and then the type of its period. */
public record Pprof(String type, long millis, List<Entry> entries) {
    /** The frames run from root to leaf. The weight is the last of the values. */
    public record Entry(List<String> frames, long weight, Map<String, String> labels) { }

    private static final Pattern LOCATION =
            Pattern.compile("(?m)^ +(\\d+): 0x0 (?:M=\\d+ )?(.*) \\S*:\\d+(?::\\d+)? s=0.*$");
    private static final Pattern LABEL = Pattern.compile("(\\S+):\\[(.*?)](?= |$)");

    public static Pprof read(byte[] bytes) throws Exception {
        Path file = Files.write(Project.newFolder().resolve("profile.pb.gz"), bytes);
        String[] parts = Child.run("go", "tool", "pprof", "-symbolize=none", "-raw", file).succeeded().out()
                .split("(?m)^(?:Samples:|Locations|Mappings)$");
        Map<String, String> names = new HashMap<>();
        for (Matcher location = LOCATION.matcher(parts[2]); location.find();) {
            names.put(location.group(1), location.group(2));
        }
        List<String> lines = parts[1].strip().lines().map(String::strip).toList();
        List<Entry> entries = new ArrayList<>();
        for (String line : lines.subList(1, lines.size())) {
            if (Character.isDigit(line.charAt(0))) {
                String[] halves = line.split(": ");
                List<String> frames = Stream.of(halves[1].split(" ")).map(names::get).collect(Collectors.toList());
                Collections.reverse(frames);
                entries.add(new Entry(frames, Long.parseLong(halves[0].replaceAll(".* ", "")), new HashMap<>()));
            } else {
                LABEL.matcher(line).results()
                        .forEach(label -> entries.get(entries.size() - 1).labels.put(label.group(1), label.group(2)));
            }
        }
        String[] time = field(parts[0], "Time").split(" ");
        return new Pprof(lines.get(0) + " per " + field(parts[0], "PeriodType"), OffsetDateTime.parse(time[0] + "T"
                + time[1] + new StringBuilder(time[2]).insert(3, ':'), DateTimeFormatter.ISO_OFFSET_DATE_TIME)
                .toInstant().toEpochMilli(), entries);
    }

    private static String field(String head, String name) {
        return head.replaceAll("(?sm).*^" + name + ": ([^\n]*).*", "$1");
    }
}
