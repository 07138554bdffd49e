import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;

/**
 * Runs Waits with args[1...], and prints the file args[0], a cgroup's cpu.stat, before and after. Without arguments it
 * prints "ready", and computes until its standard input ends.
 */
public final class Throttled {
    static void print(String prefix, String file) throws Exception {
        for (String line : Files.readAllLines(Paths.get(file))) System.out.println(prefix + line.replace(' ', '='));
    }

    public static void main(String[] args) throws Exception {
        if (args.length == 0) {
            IoWaits.start("compute", Waits::compute);
            System.out.println("ready");
            Burn.sink += System.in.read();
            return;
        }
        print("before_", args[0]);
        Waits.main(Arrays.copyOfRange(args, 1, args.length));
        print("after_", args[0]);
    }
}
