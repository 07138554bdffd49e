import sampler.Sampler;

/** Waits for its standard input to end, and then records itself defining classes. */
public final class Upgraded {
    public static void main(String[] args) throws Exception {
        System.out.println("ready");
        Burn.sink += System.in.read();
        Sampler.start("interval=1ms,file=recording.jfr");
        for (long end = Work.cpuNanos() + 500_000_000; Work.cpuNanos() < end;) Hazards.loadGuests(100, 1);
    }
}
