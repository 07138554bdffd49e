package tests.cli.jfr;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Project;
import harness.Sandbox;
import harness.Tool;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Test;

/** Each JVM is listed once, in reports and by `ps`. */
class JvmListTest {
    @Test
    void theAgentAndTheJdkAgreeOnAJarWhosePathHasASpace() throws Exception {
        Path jar = Files.createDirectory(Project.newFolder().resolve("my apps")).resolve("shop.jar");
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().put(Attributes.Name.MAIN_CLASS, "Burn");
        manifest.getMainAttributes().put(Attributes.Name.CLASS_PATH, Project.PROGRAMS.toUri().toString());
        new JarOutputStream(Files.newOutputStream(jar), manifest).close();

        Path folder = new Jvm(Jdk.usual(), "-jar", jar, 100).sampled("")
                .flags("-XX:StartFlightRecording=filename=jdk.jfr").run().succeeded().folder();

        assertEquals(List.of("shop.jar"), listed(Tool.run("report", folder), 0));
    }

    @Test
    void argumentsThatEndLikeAPathAreNotRecorded() throws Exception {
        Path file = new Jvm(Jdk.usual(), "./Absent", "secret", "b.jar").sampled("").run().folder().resolve(Jvm.FILE);

        assertEquals(List.of("Absent"), listed(Tool.run("report", file), 0));
    }

    @Test
    void jvmsThatStartTogetherInContainersStayApart() throws Exception {
        assumeTrue(Sandbox.Kind.CONTAINER.isAllowed(), "takes root, and the right to make namespaces");
        Jvm jvm = new Jvm(Jdk.usual(), "Burn", 100).sampled("")
                .through("unshare", "--pid", "--kill-child", "--mount-proc");
        try (Child first = jvm.start(); Child second = jvm.start()) {
            Outcome report = Tool.run("report", first.finish().succeeded().folder(),
                    second.finish().succeeded().folder());

            assertEquals(List.of("pid 1", "pid 1#2"), listed(report, 1));
            assertEquals("", report.err());
        }
    }

    @Test
    void psTakesNeitherAForkedChildNorAMonitorForTheJvm() throws Exception {
        try (Child watched = new Jvm(Jdk.usual(), "WaitsUntilEof").sharingCounters().start()) {
            Path counters = Path.of("/tmp/hsperfdata_" + System.getProperty("user.name"), "" + watched.pid());
            watched.await("its name", () -> Files.exists(counters)
                    && Files.readString(counters, StandardCharsets.ISO_8859_1).contains("WaitsUntilEof"));
            Jvm lookalikes = new Jvm(Jdk.usual(), "Lookalikes", counters);
            assertListedAlone(lookalikes);
            assertListedAlone(lookalikes.sharingCounters());
        }
    }

    private static void assertListedAlone(Jvm lookalikes) throws Exception {
        try (Child monitor = lookalikes.start()) {
            monitor.awaitOutput("ready");
            String child = monitor.output().replaceAll("(?s).*child=(\\d+).*", "$1");

            assertEquals(List.of("Lookalikes"), names(monitor.pid()));
            assertEquals(List.of(), names(child));
        }
    }

    private static List<String> names(Object pid) throws Exception {
        return Tool.run("ps", pid).succeeded().out().lines().skip(1).map(line -> line.replaceAll(".* ", "")).toList();
    }

    /** One of the parts, between commas, of each row `JVM`. */
    private static List<String> listed(Outcome report, int part) {
        return report.succeeded().out().lines().filter(line -> line.startsWith("  JVM "))
                .map(line -> line.substring("  JVM ".length()).strip().split(", ")[part]).toList();
    }
}
