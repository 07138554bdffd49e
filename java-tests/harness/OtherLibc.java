package harness;

import java.io.IOException;
import java.nio.file.Files;

/** A C library other than this machine's. scripts/libcs.sh makes a JDK run on each. */
public enum OtherLibc {
    OLD_GLIBC("glibc-2.17", "lib(c|pthread)(-2\\.17\\.so|\\.so\\.[06])"),
    MUSL("musl", "ld-musl-.*");

    /** Why the tests of these are skipped. */
    public static final String NEEDS = "needs x86-64, micromamba and conda-forge's JDK 21; run ./build.sh jdk 21";

    private final String title;
    private final String files;

    OtherLibc(String title, String files) {
        this.title = title;
        this.files = files;
    }

    public static boolean areAvailable() {
        return Files.exists(Project.WORK.resolve("libcs"));
    }

    public Jdk jdk() throws IOException {
        return new Jdk(21, Project.WORK.resolve("libcs").resolve(title).toRealPath());
    }

    /** Has the JVM take the JNI libraries that were built for an old glibc, which load on musl too. */
    public static Jvm withOldLibraries(Jvm jvm) {
        return jvm.librariesFirst(Project.WORK.resolve("libcs/programs"));
    }

    public boolean holds(Frame frame) {
        return frame.library().matches(files);
    }

    @Override
    public String toString() {
        return title;
    }
}
