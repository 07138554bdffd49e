import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;

/** Renames the JVM's own threads, in the kernel, to the shortened names that Java 26 gives them. */
public final class ShortNames {
    private static final String[][] NAMES = {
        {"Signal Dispatch", "Signal ..atcher"}, {"VM Periodic Tas", "VM Peri..Thread"},
        {"Notification Th", "Notific..Thread"}};

    public static void main(String[] args) throws Exception {
        for (File task : new File("/proc/self/task").listFiles()) {
            Path comm = task.toPath().resolve("comm");
            String name = new String(Files.readAllBytes(comm), "UTF-8").trim();
            for (String[] pair : NAMES) {
                if (name.equals(pair[0])) Files.write(comm, pair[1].getBytes("UTF-8"));
            }
        }
    }
}
