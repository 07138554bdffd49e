/** Computes for a while, and loads a second class once its standard input has ended. Needs no native library. */
public final class Archived {
    static long sink;

    static final class Plugin {
        static int twice(int x) { return 2 * x; }
    }

    static void work() {
        for (int i = 0; i < 100_000; i++) sink = sink * sink + 1;
    }

    /** args[0] is the time to work, in milliseconds. */
    public static void main(String[] args) throws Exception {
        for (long end = System.nanoTime() + Long.parseLong(args[0]) * 1_000_000; System.nanoTime() < end;) work();
        System.out.println("ready");
        sink += System.in.read();
        System.out.println("result=".concat(String.valueOf(Plugin.twice(21))));
        System.out.println("boot path: ".concat(System.getProperty("sun.boot.library.path")));
    }
}
