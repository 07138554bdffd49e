import sampler.Sampler;

/** Restarts the recording, with the options in args[0], while a thread that C code started is attached to the JVM. */
public final class RestartWhileAttached {
    public static void main(String[] args) {
        for (int i = 0; i < 10; i++) {
            Hazards.whileAttached(() -> {
                Sampler.stop();
                Sampler.start(args[0]);
            });
        }
    }
}
