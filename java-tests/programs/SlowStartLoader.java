import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;

/** As the system class loader, this keeps the JVM out of JVMTI's live phase until the agent's library is loaded. */
public final class SlowStartLoader extends ClassLoader {
    public SlowStartLoader(ClassLoader parent) throws IOException, InterruptedException {
        super(parent);
        System.out.println("starting");
        while (!new String(Files.readAllBytes(Paths.get("/proc/self/maps"))).contains("libsampler.so")) {
            Thread.sleep(10);
        }
        Thread.sleep(300);
    }

    public static void main(String[] args) throws IOException {
        System.in.read();
        Burn.java(100);
    }
}
