import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Like Waits, with a thread for each kind of waiting named in args, but runs until the standard input ends. */
public final class WaitsUntilEof {
    public static void main(String[] args) throws Exception {
        List<Waits.TimedThread> threads = new ArrayList<>();
        Waits.prepare();
        for (String name : args) threads.add(new Waits.TimedThread(name, Waits.named(name, 0)));
        threads.forEach(Thread::start);
        System.out.println("ready");
        Burn.sink += System.in.read();
        Waits.over = true;
        threads.forEach(LockSupport::unpark);
        Waits.report(threads);
    }
}
