import java.io.IOException;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Paths;

/** Forks a child that starts a thread and, as a monitor does, maps the hsperfdata file in its argument. */
public final class Lookalikes {
    private static MappedByteBuffer counters;

    /** Returns the child's pid once it has two threads. The child ends with the thread that called this. */
    static native int fork();

    public static void main(String[] args) throws IOException {
        System.loadLibrary("lookalikes");
        for (String path : args) {
            try (FileChannel file = FileChannel.open(Paths.get(path))) {
                counters = file.map(FileChannel.MapMode.READ_ONLY, 0, file.size());
            }
        }
        System.out.println("child=" + fork() + " ready");
        System.in.read();
    }
}
