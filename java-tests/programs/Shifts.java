import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** As Waits, for the ways named in args, but until the standard input ends. */
public final class Shifts {
    public static void main(String[] args) throws Exception {
        List<Waits.Life> threads = new ArrayList<>();
        Waits.prepare();
        for (String name : args) threads.add(new Waits.Life(name, Waits.named(name, 0)));
        threads.forEach(Thread::start);
        System.out.println("ready");
        Burn.sink += System.in.read();
        Waits.over = true;
        threads.forEach(LockSupport::unpark);
        Waits.report(threads);
    }
}
