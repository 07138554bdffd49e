package harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** The resources that a process holds at one moment, read from /proc. */
public record ResourceUsage(long residentBytes, long mappings, long perfEvents, long descriptors, long timers) {
    public static ResourceUsage of(long pid) throws Exception {
        if (Guest.isUsed()) return inGuest(pid);
        Path process = Path.of("/proc/" + pid);
        List<String> maps = Files.readAllLines(process.resolve("maps"));
        String kilobytes = Files.readString(process.resolve("status")).replaceAll("(?s).*RssAnon:\\s*(\\d+).*", "$1");
        return new ResourceUsage(Long.parseLong(kilobytes) << 10, maps.size(),
                filesOfAgent(pid).stream().filter(file -> file.toString().contains("perf_event")).count(),
                filesOfApplication(pid).size() + filesOfAgent(pid).size(),
                Files.readAllLines(process.resolve("timers")).stream().filter(line -> line.startsWith("ID:")).count());
    }

    private static ResourceUsage inGuest(long pid) throws Exception {
        String text = Guest.shell("cd /proc/" + pid + " && cat status maps timers"
                + " && agent=$(grep -lsx sampler-private task/*/comm; true)"
                + " && (ls -l fd ${agent:+${agent%comm}fd}; true)");
        String kilobytes = text.replaceAll("(?s).*RssAnon:\\s*(\\d+).*", "$1");
        ToLongFunction<String> count = pattern -> text.lines().filter(line -> line.matches(pattern)).count();
        return new ResourceUsage(Long.parseLong(kilobytes) << 10, count.applyAsLong("\\w+-\\w+ [-r][-w].*"),
                count.applyAsLong("l.* -> .*perf_event.*"), count.applyAsLong("l.* -> .*"), count.applyAsLong("ID:.*"));
    }

    /** The target of each descriptor in the application's table. */
    public static List<Path> filesOfApplication(long pid) throws IOException {
        return readEach(Path.of("/proc/" + pid + "/fd"), Files::readSymbolicLink);
    }

    /** The target of each descriptor in the agent's private table. */
    public static List<Path> filesOfAgent(long pid) throws IOException {
        List<Path> threads = threadsNamed(pid, "sampler-private");
        return threads.isEmpty() ? List.of() : readEach(threads.get(0).resolve("fd"), Files::readSymbolicLink);
    }

    /** The /proc folders of the threads whose name matches a regular expression. */
    public static List<Path> threadsNamed(long pid, String name) throws IOException {
        return readEach(Path.of("/proc/" + pid + "/task"),
                thread -> Files.readString(thread.resolve("comm")).strip().matches(name) ? thread : null);
    }

    private interface Reading {
        Path of(Path entry) throws IOException;
    }

    /** Reads each entry of the folder. Leaves out null results, and entries that vanish meanwhile. */
    private static List<Path> readEach(Path folder, Reading reading) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.map(entry -> {
                try {
                    return reading.of(entry);
                } catch (IOException gone) {
                    return null;
                }
            }).filter(Objects::nonNull).toList();
        }
    }
}
