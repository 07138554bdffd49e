import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.tools.ToolProvider;

/**
 * Has javac compile the Java files in the folder args[1] over and over, into the working folder.
 * -Dplanted=0.3 adds that share of each round's time, as a regression would.
 */
public final class Javac {
    static final double PLANTED = Double.parseDouble(System.getProperty("planted", "0"));

    static void planted(long nanos) {
        for (long end = Work.cpuNanos() + nanos; Work.cpuNanos() < end;) Split.large();
    }

    public static void main(String[] args) throws Exception {
        List<String> arguments = new ArrayList<>(Arrays.asList("-proc:none", "-encoding", "UTF-8", "-d", "."));
        for (File source : new File(args[1]).listFiles((folder, name) -> name.endsWith(".java"))) {
            arguments.add(source.getPath());
        }
        Work.repeat(args, () -> {
            long start = Work.cpuNanos();
            int status = ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(new String[0]));
            if (status != 0) throw new IllegalStateException("javac ended with status " + status);
            planted((long) (PLANTED * (Work.cpuNanos() - start)));
        });
    }
}
