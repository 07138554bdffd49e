import java.util.Arrays;

/** Runs the program in args, and then waits until the standard input ends. */
public final class RunThenWait {
    public static void main(String[] args) throws Exception {
        Object rest = Arrays.copyOfRange(args, 1, args.length);
        Class.forName(args[0]).getMethod("main", String[].class).invoke(null, rest);
        System.out.println("ready");
        Burn.sink += System.in.read();
    }
}
