package harness;

import java.nio.file.Files;
import java.nio.file.StandardOpenOption;

/** Drives programs/Straggler. */
public final class Straggler {
    private Straggler() { }

    /** Returns once the JVM itself says that it is stuck. Without options it has no agent. */
    public static Steered stuck(Jdk jdk, String options) throws Exception {
        Jvm launch = new Jvm(jdk, "Straggler").flags("-XX:+UseSerialGC", "-XX:-UseCountedLoopSafepoints", "-Xbatch",
                "-XX:-TieredCompilation", "-XX:+SafepointTimeout", "-XX:SafepointTimeoutDelay=300");
        Steered jvm = new Steered(options == null ? launch : launch.agent("quiet," + options));
        jvm.child().await("a safepoint that times out", () -> jvm.child().output().matches("(?s).*ready.*Timeout.*"));
        return jvm;
    }

    public static void release(Steered jvm) throws Exception {
        Files.write(jvm.file("release"), new byte[] {1}, StandardOpenOption.WRITE);
        jvm.child().awaitOutput("released");
    }
}
