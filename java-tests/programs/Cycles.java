import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/**
 * Computes and waits in turn, for a few milliseconds each, and prints the wall time of each
 * method. It reads no CPU clock in between. args[0] is the duration, and the others name the methods of a cycle.
 */
public final class Cycles {
    static long sink;

    static void brief() { sink += Split.mix(sink, 300_000); }

    static void medium() { sink += Split.mix(sink, 600_000); }

    static void lengthy() { sink += Split.mix(sink, 1_800_000); }

    static void inNative() { sink += Native.burn(900_000); }

    static void rest() throws InterruptedException { Thread.sleep(2); }

    static void longRest() { LockSupport.parkNanos(12_000_000); }

    static void inPoll() { Native.pollInterrupted(3); }

    public static void main(String[] args) throws Exception {
        Map<String, Work.Step> all = new LinkedHashMap<>();
        all.put("brief", Cycles::brief);
        all.put("medium", Cycles::medium);
        all.put("lengthy", Cycles::lengthy);
        all.put("inNative", Cycles::inNative);
        all.put("rest", Cycles::rest);
        all.put("longRest", Cycles::longRest);
        all.put("inPoll", Cycles::inPoll);
        Work.Step[] steps = new Work.Step[args.length];
        for (int i = 1; i < args.length; i++) steps[i] = all.get(args[i]);
        long[] spent = new long[args.length];
        Work.repeat(args, () -> {
            for (int i = 1; i < steps.length; i++) {
                long start = System.nanoTime();
                steps[i].run();
                spent[i] += System.nanoTime() - start;
            }
        });
        for (int i = 1; i < args.length; i++) System.out.println(args[i] + "_ns=" + spent[i]);
    }
}
