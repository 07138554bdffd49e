import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;

/**
 * Fills its heap, and makes the next collection long. When its standard input ends it frees the heap, and works until
 * the agent has a Java thread, and then for a little longer.
 */
public final class Crammed {
    static Object[] held;

    private static boolean hasEnvoy() {
        return Thread.getAllStackTraces().keySet().stream().anyMatch(each -> each.getName().equals("sampler-envoy"));
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("soak");
        FileOutputStream out = new FileOutputStream(FileDescriptor.out);
        FileInputStream in = new FileInputStream(FileDescriptor.in);
        byte[] ready = "ready\n".getBytes("UTF-8");
        out.write(ready, ready.length - 1, 1);
        in.read(ready, 0, 0);
        Soak.prolongNextPause(0);
        try {
            while (true) held = new Object[] {held};
        } catch (OutOfMemoryError full) {
            Soak.prolongNextPause(1000);
        }
        out.write(ready, 0, ready.length);
        in.read(ready, 0, 1);
        held = null;
        while (!hasEnvoy()) Thread.sleep(50);
        Thread.sleep(500);
        Burn.java(300);
    }
}
