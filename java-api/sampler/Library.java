package sampler;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** The agent that is inside the jar. */
final class Library {
    private static final String PROCESSOR = System.getProperty("os.arch").replace("amd64", "x86_64");
    private static final String NAME = "libsampler.so";

    private Library() { }

    /** Unpacks the agent into a temporary folder, loads it, and removes the folder. */
    static void load() {
        String system = System.getProperty("os.name");
        Path folder = null;
        try (InputStream bytes = Library.class.getResourceAsStream("linux-" + PROCESSOR + "/" + NAME)) {
            if (bytes == null || !system.equals("Linux")) {
                throw new IllegalStateException("this jar has no agent for " + system + " on " + PROCESSOR
                        + "; the packaged jar runs on Linux, on a 64-bit JVM for x86-64 or arm64");
            }
            folder = Files.createTempDirectory("sampler-").toAbsolutePath();
            Files.copy(bytes, folder.resolve(NAME));
            link(folder.resolve(NAME));
        } catch (IOException e) {
            throw new IllegalStateException("cannot unpack the agent: " + e
                    + "; set java.io.tmpdir to a folder with room, or use -agentpath", e);
        } finally {
            if (folder != null) {
                new File(folder.toFile(), NAME).delete();
                folder.toFile().delete();
            }
        }
    }

    private static void link(Path file) {
        try {
            System.load(file.toString());
        } catch (UnsatisfiedLinkError e) {
            throw new IllegalStateException("cannot load the agent: " + e.getMessage()
                    + "; it needs Linux with musl or glibc 2.17 or later,"
                    + " and a java.io.tmpdir that is not mounted noexec", e);
        }
    }
}
