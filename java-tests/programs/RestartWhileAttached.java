import sampler.Sampler;

/** Begins a new recording, with the options in args[0], while a thread of C is attached. */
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
