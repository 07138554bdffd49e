import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Prints the result of a Clojure program and, if args[0] is true, of an H2 query. With the property "link", it first
 * has the JVM link, and so verify, every class of java.base and of the jars on the class path.
 */
public final class VerifyAllClasses {
    static int link(Path root) throws IOException {
        List<String> names = new ArrayList<>();
        try (Stream<Path> files = Files.walk(root)) {
            files.map(file -> root.relativize(file).toString()).filter(name -> name.endsWith(".class"))
                    .forEach(name -> names.add(name.replace(".class", "").replace('/', '.')));
        }
        int linked = 0;
        for (String name : names) {
            try {
                Class.forName(name, false, ClassLoader.getSystemClassLoader()).getDeclaredConstructors();
                linked++;
            } catch (ClassNotFoundException | NoClassDefFoundError | UnsupportedClassVersionError lacksWhatItNeeds) {
                continue;
            }
        }
        return linked;
    }

    static int linkJar(String jar) throws IOException {
        return link(FileSystems.newFileSystem(Paths.get(jar), (ClassLoader) null).getPath("/"));
    }

    static void query() throws Exception {
        try (Connection connection = DriverManager.getConnection("jdbc:h2:mem:x");
                Statement statement = connection.createStatement()) {
            statement.execute("create table t as select x, mod(x * x, 97) y from system_range(1, 3000)");
            try (ResultSet rows = statement.executeQuery("select y, sum(x) from t group by y order by 2 limit 5")) {
                while (rows.next()) System.out.println(rows.getInt(1) + " " + rows.getLong(2));
            }
        }
    }

    public static void main(String[] args) throws Exception {
        if (Boolean.getBoolean("link")) {
            Path old = Paths.get(System.getProperty("java.home"), "lib/rt.jar");
            int linked = Files.exists(old) ? linkJar(old.toString())
                    : link(FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules/java.base"));
            for (String entry : System.getProperty("java.class.path").split(":")) {
                if (entry.endsWith(".jar")) linked += linkJar(entry);
            }
            System.out.println("linked=" + linked);
        }
        if (Boolean.parseBoolean(args[0])) query();
        String code = "(println (take 5 (sort (frequencies (map #(mod (* % %) 97) (range 3000))))))";
        Class.forName("clojure.main").getMethod("main", String[].class)
                .invoke(null, (Object) new String[] {"-e", code});
    }
}
