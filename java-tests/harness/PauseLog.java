package harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** The JVM's own log of its safepoints and collections. Times are in nanoseconds. */
public record PauseLog(Jdk jdk, String text) {
    private static final String FILE = "pauses.log";

    public static Jvm addTo(Jvm jvm, Jdk jdk) {
        return jdk.version() == 8 ? jvm.flags("-Xloggc:" + FILE, "-XX:+PrintGCApplicationStoppedTime")
                : jvm.flags("-Xlog:gc,gc+stats,safepoint:file=" + FILE);
    }

    public static PauseLog read(Jdk jdk, Path folder) throws IOException {
        return new PauseLog(jdk, Files.readString(folder.resolve(FILE)));
    }

    /** What the log has gained since `earlier` was read. */
    public PauseLog since(PauseLog earlier) {
        return new PauseLog(jdk, text.substring(earlier.text.length()));
    }

    public List<MatchResult> find(String pattern) {
        return Pattern.compile(pattern).matcher(text).results().toList();
    }

    private double sum(String pattern, double unit) {
        return unit * find(pattern).stream().mapToDouble(match -> Double.parseDouble(match.group(1))).sum();
    }

    public double stopped() {
        return jdk.version() <= 11 ? sum("were stopped: ([\\d.]+) seconds", 1e9) : sum("Total: (\\d+) ns", 1);
    }

    public double reaching() {
        return jdk.version() <= 11 ? sum("Stopping threads took: ([\\d.]+) seconds", 1e9)
                : sum("Reaching safepoint: (\\d+) ns", 1);
    }

    public double stalled() {
        return sum("Allocation Stall \\(.*\\) ([\\d.]+)ms", 1e6);
    }

    /** Shenandoah's pacing, up to the end of its last cycle. */
    public double paced() {
        return sum("Pacing +(\\d+) us", 1e3);
    }

    /** A collection that runs within another has the higher number, and is logged first. */
    public double collectorPauses() {
        if (jdk.version() == 8) {
            return new PauseLog(jdk, text.replaceAll("\\[GC concurrent[^]]*]", "")).sum("([\\d.]+) secs]", 1e9)
                    + waitsForCms();
        }
        List<MatchResult> pauses = find("GC\\((\\d+)\\) Pause (Young|Full)?.* ([\\d.]+)ms");
        double nanos = 0;
        for (int i = 0; i < pauses.size(); i++) {
            MatchResult next = i + 1 < pauses.size() ? pauses.get(i + 1) : null;
            boolean isNested = "Full".equals(pauses.get(i).group(2)) && next != null && "Young".equals(next.group(2))
                    && Long.parseLong(next.group(1)) < Long.parseLong(pauses.get(i).group(1));
            if (!isNested) nanos += 1e6 * Double.parseDouble(pauses.get(i).group(3));
        }
        return nanos;
    }

    /** Before a full collection, the JVM stands still until CMS's thread yields. Its line leaves that time out. */
    private double waitsForCms() {
        if (!text.contains("UseConcMarkSweepGC")) return 0;
        return 1e9 * find("Full GC.* ([\\d.]+) secs]\n.*were stopped: ([\\d.]+) seconds.* took: ([\\d.]+)").stream()
                .mapToDouble(match -> Double.parseDouble(match.group(2)) - Double.parseDouble(match.group(3))
                        - Double.parseDouble(match.group(1))).sum();
    }

    /** Whether generational ZGC began a minor collection while it was at work for System.gc. */
    public boolean overlapsExplicitCollection() {
        return !find("(?s)Major Collection \\(System.*Minor Collection.*Major Collection \\(System").isEmpty();
    }

    /** The bytes in use after System.gc. Shenandoah names a cause only in the line that begins a cycle. */
    public long usedAfterExplicitCollection() {
        String explicit = text.contains("Trigger") ? text.replaceAll("(?s).*Trigger[^\n]*System\\.gc|Trigger.*", "")
                : text;
        List<MatchResult> lines = new PauseLog(jdk, explicit)
                .find("(?:System\\.gc\\(\\)|Concurrent cleanup).*->(\\d+)([KM])");
        MatchResult last = lines.get(lines.size() - 1);
        return Long.parseLong(last.group(1)) << (last.group(2).equals("K") ? 10 : 20);
    }
}
