import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;

/** Gives the JVM's own threads the names in the kernel that they have from Java 26. */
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
