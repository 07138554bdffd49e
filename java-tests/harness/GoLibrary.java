package harness;

import java.nio.file.Path;

/** Builds programs/runtimes.go into a library, once, when a test first needs it. */
public final class GoLibrary {
    private static Path folder;

    private GoLibrary() { }

    public static synchronized Jvm addTo(Jvm jvm) throws Exception {
        if (Guest.isUsed()) return jvm; // build.sh has put it among the programs.
        if (folder == null) {
            Path source = Project.SOURCE.resolve("java-tests/programs/runtimes.go");
            folder = Child.run("go", "build", "-buildmode=c-shared", "-o", "libruntimes.so", source).succeeded()
                    .folder();
        }
        return jvm.libraries(folder.toString());
    }
}
