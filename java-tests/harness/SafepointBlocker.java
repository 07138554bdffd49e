package harness;

import java.nio.file.Files;
import java.nio.file.StandardOpenOption;

/** Drives programs/SafepointBlocker. */
public final class SafepointBlocker {
    private SafepointBlocker() { }

    /**
     * Starts the program, and returns once the JVM itself reports a safepoint timeout. If `options` is null, no agent
     * is loaded.
     */
    public static RunningJvm stuck(Jdk jdk, String options) throws Exception {
        Jvm launch = new Jvm(jdk, "SafepointBlocker")
                .flags("-XX:+UseSerialGC", "-XX:-UseCountedLoopSafepoints", "-Xbatch",
                "-XX:-TieredCompilation", "-XX:+SafepointTimeout", "-XX:SafepointTimeoutDelay=300");
        RunningJvm jvm = new RunningJvm(options == null ? launch : launch.agent(options + ",quiet"));
        jvm.child().await("a safepoint that times out", () -> jvm.child().output().matches("(?s).*ready.*Timeout.*"));
        return jvm;
    }

    public static void release(RunningJvm jvm) throws Exception {
        Files.write(jvm.file("release"), new byte[] {1}, StandardOpenOption.WRITE);
        jvm.child().awaitOutput("released");
    }
}
