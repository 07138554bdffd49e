/** Waits until the standard input ends, beside a sleeping thread whose name is not ASCII. */
public final class Resting {
    public static void main(String[] args) throws Exception {
        Thread sleeper = new Thread(() -> {
            while (true) java.util.concurrent.locks.LockSupport.park();
        }, "gr\u00f6\u00dfe");
        sleeper.setDaemon(true);
        sleeper.start();
        System.out.println("ready");
        System.exit(System.in.read() + 1);
    }
}
