/** Starts a thread for each name in args[1...], which works for args[0] ms and prints its CPU time. */
public final class BusyThreads {
    public static void main(String[] args) {
        for (int i = 1; i < args.length; i++) {
            String name = args[i];
            new Thread(() -> {
                Burn.java(Long.parseLong(args[0]));
                System.out.println(name + "=" + Work.cpuNanos());
            }, name).start();
        }
    }
}
