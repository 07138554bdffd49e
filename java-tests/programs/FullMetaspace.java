import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryUsage;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import sampler.Sampler;

/**
 * Fills the memory pool args[0] until only args[1] kB are free. Then it records three times with all calls counted, and
 * once with one class counted. Finally it uses two thirds of the free room itself, which fails if the agent took too
 * much.
 */
public final class FullMetaspace {
    private static final List<Class<?>> KEPT = new ArrayList<>();

    private static byte[] file;
    private static MemoryPoolMXBean pool;

    static final class Filler0000000 {
        int one() { return 1; }
    }

    private static final class Loader extends ClassLoader {
        void add() {
            String name = "Filler" + String.valueOf(10_000_000 + KEPT.size()).substring(1);
            byte[] copy = new String(file, StandardCharsets.ISO_8859_1).replace("Filler0000000", name)
                    .getBytes(StandardCharsets.ISO_8859_1);
            KEPT.add(defineClass(null, copy, 0, copy.length));
        }
    }

    private static long room() {
        MemoryUsage usage = pool.getUsage();
        return usage.getMax() - usage.getCommitted();
    }

    public static void main(String[] args) throws Exception {
        file = Files.readAllBytes(Paths.get(FullMetaspace.class.getResource("FullMetaspace$Filler0000000.class")
                .toURI()));
        for (MemoryPoolMXBean each : ManagementFactory.getMemoryPoolMXBeans()) {
            if (each.getName().equals(args[0])) pool = each;
        }
        Loader loader = new Loader();
        Sampler.start("file=off,quiet");
        Sampler.stop();
        while (room() > Long.parseLong(args[1]) << 10) loader.add();
        long needed = room() * 2 / 3;
        for (String output : new String[] {"recording.jfr", "off", "off"}) {
            Sampler.start("quiet,memory=512mb,calls=*,file=" + output);
            Sampler.stop();
        }
        Sampler.start("quiet,calls=FullMetaspace$Loader,file=few.jfr");
        loader.add();
        Sampler.stop();
        for (long end = pool.getUsage().getUsed() + needed; pool.getUsage().getUsed() < end;) loader.add();
    }
}
