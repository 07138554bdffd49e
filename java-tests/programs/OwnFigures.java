import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

/** Works under 1,000 frames, and then prints what the kernel has counted for the process and the agent's threads. */
public final class OwnFigures {
    static String read(Path file) throws IOException {
        return new String(Files.readAllBytes(file), "UTF-8");
    }

    static long field(Path status, String name) throws IOException {
        return Long.parseLong(read(status).replaceAll("(?s).*\n" + name + ":\\s*(\\d+).*", "$1"));
    }

    static void descend(int frames) {
        if (frames > 1) descend(frames - 1);
        else Burn.java(1500);
    }

    public static void main(String[] args) throws IOException {
        descend(1000);
        long process = 0;
        long agent = 0;
        try (DirectoryStream<Path> threads = Files.newDirectoryStream(Paths.get("/proc/self/task"))) {
            for (Path thread : threads) {
                String name;
                long nanos;
                try {
                    name = read(thread.resolve("comm")).trim();
                    nanos = Long.parseLong(read(thread.resolve("schedstat")).split(" ")[0]);
                } catch (IOException hasEnded) {
                    continue;
                }
                process += nanos;
                agent += name.startsWith("sampler-") ? nanos : 0;
                if (name.equals("sampler-poller")) {
                    System.out.println("poller_sleeps=" + field(thread.resolve("status"), "voluntary_ctxt_switches"));
                }
            }
        }
        System.out.println("process_ns=" + process + "\nagent_ns=" + agent);
        System.out.println("resident=" + 1024 * field(Paths.get("/proc/self/status"), "RssAnon"));
    }
}
