package harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/** The paths that build.sh passes in as system properties. */
public final class Project {
    public static final Path SOURCE = Path.of(setting("source"));
    public static final Path AGENT = Path.of(setting("build"), "lib/libsampler.so");
    public static final Path API = Path.of(setting("build"), "lib/sampler.jar");
    public static final Path TOOL = Path.of(setting("build"), "bin/sampler");
    public static final Path JARS = Path.of(setting("jars"));
    /** The jars of java-tests/pom.xml. */
    public static final Path MAVEN_JARS = Path.of(setting("build"), "jars");
    public static final Path WORK = Path.of(setting("work"));
    /** The classes and libraries of the programs that get profiled. */
    public static final Path PROGRAMS = WORK.resolve("programs");

    private static final AtomicInteger FOLDERS = new AtomicInteger();

    private Project() { }

    static String setting(String name) {
        String value = System.getProperty("sampler." + name);
        if (value == null) throw new IllegalStateException("sampler." + name + " is not set; use ./build.sh");
        return value;
    }

    /** An empty folder, which build.sh removes. */
    public static Path newFolder() throws IOException {
        return Files.createDirectory(WORK.resolve("run-" + FOLDERS.incrementAndGet()));
    }

    /** The folder that holds async-profiler's lib and bin, if ASYNC_PROFILER names one. */
    public static Optional<Path> asyncProfiler() {
        String folder = System.getenv("ASYNC_PROFILER");
        if (folder == null || folder.isEmpty()) return Optional.empty();
        if (!Files.exists(Path.of(folder, "lib/libasyncProfiler.so"))) {
            throw new IllegalStateException("ASYNC_PROFILER=" + folder + " has no lib/libasyncProfiler.so");
        }
        return Optional.of(Path.of(folder).toAbsolutePath());
    }
}
