package sampler;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Objects;

/**
 * Controls the JVM's own recording, whoever began it. Tools such as sampler top can sample beside that recording.
 *
 * <pre>{@code
 * Sampler.start("interval=1ms,file=a.jfr");
 * work();
 * Sampler.stop();
 * }</pre>
 */
public final class Sampler {
    /** The agent gets the ordinals, so the order is that of the enum in agent/api/recording_control.h. */
    private enum Verb { START, SET, DUMP, STOP }

    private Sampler() { }

    /**
     * Starts a recording. If no agent is loaded, it first loads the one in this jar, by way of {@code java.io.tmpdir}.
     * From Java 24 on the JVM warns of that, unless it has {@code --enable-native-access}.
     *
     * @param options the agent's, such as {@code interval=1ms,file=a.jfr}
     * @throws IllegalArgumentException if an option is bad
     * @throws IllegalStateException if the JVM has a recording of its own, or none can begin
     */
    public static void start(String options) {
        Objects.requireNonNull(options, "options");
        synchronized (Library.class) {
            if (!isConnected()) {
                Library.load();
                Agent.connect();
            }
            control(Verb.START, options);
        }
    }

    /**
     * Changes the recording without a gap.
     *
     * @param options those that {@code sampler set} takes
     * @throws IllegalArgumentException if an option is bad, or cannot change
     * @throws IllegalStateException if no recording is under way
     */
    public static void set(String options) {
        control(Verb.SET, Objects.requireNonNull(options, "options"));
    }

    /**
     * Writes the recording's ring to a JFR file. Sampling goes on.
     *
     * @param file the file, which is replaced if it is a recording
     * @throws IllegalStateException if no recording with the option {@code ring} is under way
     * @throws UncheckedIOException if the file cannot be written
     */
    public static void dump(Path file) {
        try {
            send(Verb.DUMP, file.toAbsolutePath().toString());
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }

    /**
     * Ends the recording, and returns once its file is written.
     *
     * @throws IllegalStateException if none is under way
     */
    public static void stop() {
        control(Verb.STOP, "");
    }

    private static boolean isConnected() {
        try {
            Agent.connect();
            return true;
        } catch (UnsatisfiedLinkError noAgent) {
            return false;
        }
    }

    private static void control(Verb verb, String options) {
        try {
            send(verb, options);
        } catch (IOException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }

    private static void send(Verb verb, String argument) throws IOException {
        if (argument.indexOf('\0') >= 0) {
            throw new IllegalArgumentException(Metric.quote(argument) + ": holds a NUL; remove it");
        }
        if (!isConnected()) throw new IllegalStateException("no recording is under way; call Sampler.start first");
        Agent.steer(verb.ordinal(), (argument + '\0').getBytes(StandardCharsets.UTF_8));
    }
}
