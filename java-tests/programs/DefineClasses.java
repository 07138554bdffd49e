import sampler.Sampler;

/** Waits for its standard input to end, then starts a recording and defines classes. */
public final class DefineClasses {
    public static void main(String[] args) throws Exception {
        System.out.println("ready");
        Burn.sink += System.in.read();
        Sampler.start("interval=1ms,file=recording.jfr");
        Burn.repeat(500, () -> {
            try {
                Hazards.loadGuests(100, 1);
            } catch (ReflectiveOperationException e) {
                throw new AssertionError(e);
            }
        });
    }
}
