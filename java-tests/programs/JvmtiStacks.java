import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;

/**
 * Sends each of args[0] threads down a random path of calls, at whose end the thread computes and then parks for good.
 * Prints JVMTI's stack for both moments, as "NAME running STACK" and "NAME parked STACK".
 */
public final class JvmtiStacks extends Thread {
    static final MethodHandle HANDLE;

    static {
        System.loadLibrary("jvmti_stacks");
        try {
            HANDLE = MethodHandles.lookup()
                    .findVirtual(JvmtiStacks.class, "plain", MethodType.methodType(void.class, int.class));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    final Random random;
    boolean isWarmingUp = true;

    JvmtiStacks(int number) {
        super("path-" + number);
        random = new Random(number * 1_000_003L);
        setDaemon(true);
    }

    /** Each frame is "SIGNATURE METHOD INDEX", the leaf first: see jvmti_stacks.c. */
    static native String[] stackOf(Thread thread);

    static void print(Thread thread, String state, String[] frames) {
        System.out.println(thread.getName() + " " + state + " " + String.join(",", frames));
    }

    void plain(int turns) { turn(turns); }

    synchronized void locked(int turns) { turn(turns); }

    void turn(int turns) {
        if (turns == 0) {
            arrive();
            return;
        }
        Runnable onward = () -> turn(turns - 1);
        try {
            switch (random.nextInt(6)) {
                case 0:
                    plain(turns - 1);
                    break;
                case 1:
                    locked(turns - 1);
                    break;
                case 2:
                    onward.run();
                    break;
                case 3:
                    Native.upcall(onward);
                    break;
                case 4:
                    HANDLE.invokeExact(this, turns - 1);
                    break;
                default:
                    JvmtiStacks.class.getDeclaredMethod("plain", int.class).invoke(this, turns - 1);
            }
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    void arrive() {
        if (isWarmingUp) return;
        print(this, "running", stackOf(this));
        Burn.java(30);
        while (true) LockSupport.park(this);
    }

    /** The warm-up runs get the methods compiled, so that later threads have fewer interpreted frames. */
    @Override
    public void run() {
        for (int i = 0; i < 100; i++) turn(20);
        isWarmingUp = false;
        turn(20);
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < Integer.parseInt(args[0]); i++) {
            Thread thread = new JvmtiStacks(i);
            thread.start();
            while (LockSupport.getBlocker(thread) != thread || thread.getState() != State.WAITING) Thread.sleep(1);
            print(thread, "parked", stackOf(thread));
        }
    }
}
