import java.util.ArrayList;
import java.util.List;

/**
 * Runs args[0] threads that call poll() four times a second, until 2 s after the standard input ends. Then prints their
 * lifetimes.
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
