package sampler;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A temporary folder with the agent and the libraries that it opens, unpacked from the jar. Close it once they are
 * loaded.
 */
final class Library implements AutoCloseable {
    private static final String PROCESSOR = System.getProperty("os.arch").replace("amd64", "x86_64");
    private static final String[] NAMES =
            {"libsampler.so", "libunwind-" + PROCESSOR + ".so.8", "libunwind.so.8", "liblzma.so.5"};

    private final Path folder;

    private Library(Path folder) {
        this.folder = folder;
    }

    static Library unpack() {
        Library library = null;
        try {
            library = new Library(Files.createTempDirectory("sampler-").toAbsolutePath());
            for (String name : NAMES) {
                try (InputStream bytes = Library.class.getResourceAsStream("linux-" + PROCESSOR + "/" + name)) {
                    if (bytes != null) Files.copy(bytes, library.folder.resolve(name));
                }
            }
            return library;
        } catch (IOException e) {
            if (library != null) library.close();
            throw new IllegalStateException("cannot unpack the agent: " + e
                    + "; set java.io.tmpdir to a folder with room, or use -agentpath", e);
        }
    }

    void load() {
        try {
            System.load(folder.resolve(NAMES[0]).toString());
        } catch (UnsatisfiedLinkError e) {
            throw new IllegalStateException("cannot load the agent: " + e.getMessage()
                    + "; it needs Linux with glibc, a jar built for " + PROCESSOR
                    + ", and a java.io.tmpdir that is not mounted noexec", e);
        }
    }

    @Override
    public void close() {
        for (String name : NAMES) new File(folder.toFile(), name).delete();
        folder.toFile().delete();
    }
}
