import java.util.ArrayList;
import java.util.List;

/**
 * Has args[0] threads poll four times a second until the standard input ends, and for a while more.
 * Then prints their lifetimes.
 */
public final class ManyPollers {
    public static void main(String[] args) throws Exception {
        List<Waits.TimedThread> threads = new ArrayList<>();
        Waits.prepare();
        for (int i = 0; i < Integer.parseInt(args[0]); i++) {
            threads.add(new Waits.TimedThread("poller-" + i, () -> {
                while (!Waits.over) Waits.poll(250);
            }));
        }
        threads.forEach(Thread::start);
        Burn.sink += System.in.read();
        Thread.sleep(2000);
        Waits.over = true;
        Waits.report(threads);
    }
}
