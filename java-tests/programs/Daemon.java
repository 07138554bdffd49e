import java.io.FileOutputStream;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;

/**
 * Works until its standard input ends. Once the file "detach" exists, it closes the descriptors that it does not know,
 * from args[0] up, and opens files of its own. In the end it prints how many of those someone else has touched.
 */
public final class Daemon {
    private static final int FILES = 24;

    static native void closeUnknown(int first);

    /** Forbids perf_event_open to all threads, on pain of death. */
    static native void lockDown();

    public static void main(String[] args) throws Exception {
        System.loadLibrary("daemon");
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
        Hazards.start("afterwards", () -> Burn.java(Long.MAX_VALUE >> 24));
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
