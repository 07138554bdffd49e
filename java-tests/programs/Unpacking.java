import java.io.File;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.concurrent.Callable;

/**
 * Works in sqlite-jdbc and in Netty's epoll until its standard input ends. Each unpacks its JNI library under a random
 * name, and Netty deletes it at once.
 */
public final class Unpacking {
    static void repeat(String name, Callable<?> step) {
        Thread thread = new Thread(() -> {
            try {
                while (true) step.call();
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        }, name);
        thread.setDaemon(true);
        thread.start();
    }

    public static void main(String[] args) throws Exception {
        Connection db = DriverManager.getConnection("jdbc:sqlite::memory:");
        Statement sql = db.createStatement();
        Class<?> epoll = Class.forName("io.netty.channel.epoll.Native");
        Object event = epoll.getMethod("newEventFd").invoke(null);
        int descriptor = (Integer) event.getClass().getMethod("intValue").invoke(event);
        Method write = epoll.getMethod("eventFdWrite", int.class, long.class);
        // A cleaner of temporary files does that to sqlite-jdbc's.
        for (File file : new File(System.getProperty("java.io.tmpdir")).listFiles()) {
            if (file.getName().endsWith(".so") && !file.delete()) throw new AssertionError(file);
        }
        repeat("sqlite", () -> sql.execute("with recursive n(i) as (select 1 union all select i + 1 from n"
                + " where i < 100000) select sum(i) from n"));
        repeat("netty", () -> write.invoke(null, descriptor, 1));
        System.out.println("ready");
        System.in.read();
    }
}
