import java.io.FileOutputStream;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;

/**
 * Computes until its standard input ends. Once the file "detach" exists, it closes all descriptors from args[0] up that
 * it does not know, as daemons do, and opens files that reuse their numbers. At the end it prints how many of those
 * files something else has written to.
 */
public final class Daemon {
    private static final int FILES = 24;

    static native void closeUnknown(int first);

    /** Installs a seccomp filter, on all threads, that kills the process for perf_event_open. */
    static native void lockDown();

    public static void main(String[] args) throws Exception {
        System.loadLibrary("daemon");
        Burn.java(1); // Or the thread could be reading these class files when their descriptors are closed.
        Hazards.start("work", () -> Burn.java(Long.MAX_VALUE >> 24));
        System.out.println("ready");
        while (!Files.exists(Paths.get("detach"))) Thread.sleep(10);
        if (Boolean.getBoolean("lockDown")) lockDown();
        closeUnknown(Integer.parseInt(args[0]));
        List<FileOutputStream> files = new ArrayList<>();
        for (int i = 0; i < FILES; i++) {
            files.add(new FileOutputStream("ledger-" + i));
            files.get(i).write('a');
        }
        Hazards.start("afterwards", () -> {
            Burn.java(200);
            System.out.println("has run");
            Burn.java(Long.MAX_VALUE >> 24);
        });
        System.out.println("detached");
        Burn.sink += System.in.read();
        int harmed = 0;
        for (int i = 0; i < FILES; i++) {
            files.get(i).write('b');
            if (!new String(Files.readAllBytes(Paths.get("ledger-" + i)), "UTF-8").equals("ab")) harmed++;
        }
        System.out.println("harmed=" + harmed);
    }
}
