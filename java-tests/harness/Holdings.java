package harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What a process holds at one moment, by /proc. */
public record Holdings(long residentBytes, long mappings, long perfEvents, long descriptors, long timers) {
    public static Holdings of(long pid) throws IOException {
        Path process = Path.of("/proc/" + pid);
        List<String> maps = Files.readAllLines(process.resolve("maps"));
        String kilobytes = Files.readString(process.resolve("status")).replaceAll("(?s).*RssAnon:\\s*(\\d+).*", "$1");
        try (Stream<Path> descriptors = Files.list(process.resolve("fd"))) {
            return new Holdings(Long.parseLong(kilobytes) << 10, maps.size(),
                    maps.stream().filter(line -> line.contains("perf_event")).count(), descriptors.count(),
                    Files.readAllLines(process.resolve("timers")).stream().filter(line -> line.startsWith("ID:"))
                            .count());
        }
    }
}
