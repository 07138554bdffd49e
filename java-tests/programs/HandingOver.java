import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.reflect.Field;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Makes brief waits on demand. A line of input is "KIND LOCKS MILLIS": waits for that long, which go round that many
 * locks. The Nth line is answered with "waitsN=COUNT" and "done N.". With the kinds "monitor" and "lock", each wait is
 * a real one: the main thread holds the lock until the thread "waiter" has blocked. With "woken" and "idle", the main
 * thread parks on a lock or on a condition but already has its permit, which leaves little but a profiler's own cost.
 * It needs access to the package java.util.concurrent.locks.
 */
public final class HandingOver {
    static final int MOST_LOCKS = 4096;

    static final Object[] MONITORS = new Object[MOST_LOCKS];
    static final ReentrantLock[] LOCKS = new ReentrantLock[MOST_LOCKS];
    static final Object[] BLOCKERS = new Object[MOST_LOCKS];
    static final Thread WAITER = new Thread(HandingOver::takeEach, "waiter");
    static final Condition REST = new ReentrantLock().newCondition();

    static volatile Object offered;
    static int next;

    static void takeEach() {
        while (true) {
            Object lock;
            while ((lock = offered) == null) Thread.yield();
            if (lock instanceof ReentrantLock) {
                ((ReentrantLock) lock).lock();
                offered = null;
                ((ReentrantLock) lock).unlock();
            } else if (lock instanceof Condition) {
                while (offered == lock) LockSupport.park();
            } else {
                synchronized (lock) {
                    offered = null;
                }
            }
        }
    }

    static void offer(Object lock, Thread.State blocked) {
        offered = lock;
        while (WAITER.getState() != blocked) Thread.yield();
    }

    static void handOverMonitor(int index) {
        synchronized (MONITORS[index]) {
            offer(MONITORS[index], Thread.State.BLOCKED);
        }
        while (offered != null) Thread.yield();
    }

    static void handOverLock(int index) {
        LOCKS[index].lock();
        offer(LOCKS[index], Thread.State.WAITING);
        LOCKS[index].unlock();
        while (offered != null) Thread.yield();
    }

    static void parkOn(Object blocker) {
        LockSupport.unpark(Thread.currentThread());
        LockSupport.park(blocker);
    }

    static void wakeWaiter() {
        offered = null;
        LockSupport.unpark(WAITER);
        while (WAITER.getState() != Thread.State.RUNNABLE) Thread.yield();
    }

    static int parkOften(boolean isIdle, int locks) {
        for (int i = 0; i < 256; i++) parkOn(isIdle ? REST : BLOCKERS[next++ % locks]);
        return 256;
    }

    static int handOver(boolean isMonitor, int locks) {
        if (isMonitor) {
            handOverMonitor(next++ % locks);
        } else {
            handOverLock(next++ % locks);
        }
        return 1;
    }

    static int burst(String kind, int locks, long nanos) {
        boolean isReal = kind.equals("monitor") || kind.equals("lock");
        int waits = 0;
        if (isReal) wakeWaiter();
        for (long end = System.nanoTime() + nanos; waits == 0 || System.nanoTime() < end;) {
            waits += isReal ? handOver(kind.equals("monitor"), locks) : parkOften(kind.equals("idle"), locks);
        }
        if (isReal) offer(REST, Thread.State.WAITING);
        return waits;
    }

    public static void main(String[] args) throws Exception {
        Field sync = ReentrantLock.class.getDeclaredField("sync");
        sync.setAccessible(true);
        for (int i = 0; i < MOST_LOCKS; i++) {
            MONITORS[i] = new Holding.Guarded();
            LOCKS[i] = new ReentrantLock();
            BLOCKERS[i] = sync.get(LOCKS[i]);
        }
        WAITER.setDaemon(true);
        WAITER.start();
        offer(REST, Thread.State.WAITING);
        System.out.println("ready");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        int lines = 0;
        for (String line; (line = input.readLine()) != null;) {
            String[] words = line.split(" ");
            int waits = burst(words[0], Integer.parseInt(words[1]), Long.parseLong(words[2]) * 1_000_000);
            System.out.println("waits" + ++lines + "=" + waits + "\ndone " + lines + ".");
        }
    }
}
