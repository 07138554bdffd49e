import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

/** An AttachTarget whose memory map shows musl's loader, as the map of a JVM on Alpine does. */
public final class Musl {
    static Object mapping;

    public static void main(String[] args) throws Exception {
        Path loader = Files.write(Paths.get("ld-musl-x86_64.so.1"), new byte[1]);
        try (FileChannel file = FileChannel.open(loader)) {
            mapping = file.map(FileChannel.MapMode.READ_ONLY, 0, 1);
        }
        AttachTarget.main(args);
    }
}
