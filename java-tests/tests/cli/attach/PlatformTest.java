package tests.cli.attach;

import static harness.Installation.BUILT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static tests.support.AttachChecks.assertLeftAlone;
import static tests.support.AttachChecks.assertRefused;
import static tests.support.Checks.assertContains;

import harness.AttachTarget;
import harness.Child;
import harness.Installation;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Project;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/**
 * A processor or C library that the agent does not fit is named in one line, before any signal. Files with the right
 * ELF headers stand in for such JVMs; the tests of the packages have real ones for arm64, musl and glibc 2.17.
 */
class PlatformTest {
    private static final int EM_386 = 3;
    private static final int EM_PPC64 = 21;
    private static final int MACHINE_OFFSET = 18;
    private static final Path JAVA = Jdk.usual().program("java");

    @Test
    void aJvmForAnotherProcessor() throws Exception {
        Path library = elfHeader("libjvm.so", 64, EM_PPC64);
        assertNamed(BUILT, mapping(library), "processor", "is a JVM for POWER", "use a JVM for x86-64 or arm64");
        assertRefused(BUILT.run("run", "--", elfHeader("java", 64, EM_PPC64)), "java: is a JVM for POWER");
    }

    @Test
    void a32BitJvm() throws Exception {
        assertNamed(BUILT, mapping(elfHeader("libjvm.so", 32, EM_386)), "processor", "32-bit JVM for x86", "64-bit");
        Path java = elfHeader("java", 32, EM_386);
        assertRefused(BUILT.through("env", "PATH=/none:" + java.getParent()).run("run", "--", "java"),
                java + ": is a 32-bit JVM");
    }

    @Test
    void theJvmOfAScriptIsNamedIfNoRecordingComes() throws Exception {
        Path home = elfHeader("bin/java", 32, EM_386).getParent().getParent();
        assertRefused(BUILT.through("env", "JAVA_HOME=" + home).run("run", "--", "true"), "bin/java: is a 32-bit JVM");
    }

    @Test
    void anAgentForAnotherProcessor() throws Exception {
        Installation other = Installation.copy();
        try (RandomAccessFile file = new RandomAccessFile(other.library().toFile(), "rw")) {
            file.seek(MACHINE_OFFSET);
            file.write(EM_PPC64);
        }
        assertNamed(other, AttachTarget.on(Jdk.usual()), "processor", "libsampler.so is for POWER", "package for");
        assertRefused(other.run("run", "--", JAVA, "-version"), "libsampler.so is for POWER");
    }

    @Test
    void aGlibcBefore217() throws Exception {
        Path folder = Project.newFolder();
        Path source = Files.writeString(folder.resolve("old.c"), "int main(void) { return 0; }");
        Path versions = Files.writeString(folder.resolve("versions"), "GLIBC_2.3 {}; GLIBC_2.12 { main; };");
        Path libc = folder.resolve("libc-2.12.so");
        Child.run("gcc", "-shared", "-nostdlib", "-Wl,--version-script=" + versions, "-o", libc, source).succeeded();
        Files.createSymbolicLink(folder.resolve("libc.so.6"), libc);
        Path loader = Files.createFile(folder.resolve("ld-2.12.so"));
        Child.run("gcc", "-Wl,--dynamic-linker=" + loader, "-o", folder.resolve("java"), source).succeeded();

        assertNamed(BUILT, AttachTarget.on(Jdk.usual()).environment("LD_PRELOAD", libc.toString()), "glibc",
                "runs on glibc 2.12", "needs 2.17", "newer system");
        assertRefused(BUILT.run("run", "--", folder.resolve("java")), "runs on glibc 2.12");
    }

    @Test
    void aBuildThatNeedsANewerGlibcThanTheJvmHas() throws Exception {
        Installation newer = Installation.copy();
        String bytes = Files.readString(newer.library(), StandardCharsets.ISO_8859_1);
        Files.writeString(newer.library(), bytes.replaceFirst("GLIBC_2\\.\\d\\d\0", "GLIBC_2.99\0"),
                StandardCharsets.ISO_8859_1);
        assertNamed(newer, AttachTarget.on(Jdk.usual()), "glibc", "runs on glibc 2.", "needs glibc 2.99", "packages");
        assertNamed(newer, mapping(elfHeader("ld-musl-x86_64.so.1", 64, 0)), "glibc", "runs on musl", "glibc 2.99");
        assertRefused(newer.run("run", "--", JAVA, "-version"), "needs glibc 2.99");
    }

    /** `doctor` has the parts in a finding that blocks, and `record` in its refusal. */
    private static void assertNamed(Installation tool, Jvm jvm, String topic, String... parts) throws Exception {
        try (AttachTarget target = new AttachTarget(jvm)) {
            Outcome doctor = tool.run("doctor", target.pid());
            assertEquals(1, doctor.status(), doctor::toString);
            assertContains(doctor.out().replaceAll(" +", " "), "blocks " + topic);
            assertContains(doctor.out(), parts);
            assertLeftAlone(tool, target, parts);
        }
    }

    private static Jvm mapping(Path file) {
        return new Jvm(Jdk.usual(), "Mapping").flags("-Dmapped=" + file);
    }

    /** A large, sparse, executable file that starts with such a header. */
    private static Path elfHeader(String name, int bits, int machine) throws Exception {
        Path path = Project.newFolder().resolve(name);
        Files.createDirectories(path.getParent());
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            file.write(new byte[] {0x7f, 'E', 'L', 'F', (byte) (bits / 32), 1, 1});
            file.seek(MACHINE_OFFSET);
            file.write(machine);
            file.setLength(256 << 20);
        }
        path.toFile().setExecutable(true);
        return path;
    }
}
