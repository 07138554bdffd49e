import java.nio.channels.FileChannel;
import java.nio.file.Paths;

/** An AttachTarget whose memory map shows the file that the property `mapped` names, as if it were a library. */
public final class Mapping {
    static Object mapping;

    public static void main(String[] args) throws Exception {
        try (FileChannel file = FileChannel.open(Paths.get(System.getProperty("mapped")))) {
            // The map is too large for a gap above the JVM's own libraries, so it is listed before them.
            mapping = file.map(FileChannel.MapMode.READ_ONLY, 0, file.size());
        }
        AttachTarget.main(args);
    }
}
