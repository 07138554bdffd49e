package harness;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** A JDK to profile. */
public record Jdk(int version, Path home) {
    /** The JDKs that build.sh found and the user selected. */
    public static List<Jdk> all() {
        return Arrays.stream(Project.setting("jdks").split(":"))
                .map(entry -> entry.split("=", 2))
                .map(parts -> new Jdk(Integer.parseInt(parts[0]), Path.of(parts[1])))
                .toList();
    }

    /** The JDK for checks that do not depend on the JDK's version. */
    public static Jdk usual() {
        List<Jdk> all = all();
        return all.stream().filter(jdk -> jdk.version == host().version).findFirst().orElse(all.get(0));
    }

    /** The JDK that runs the tests themselves. */
    public static Jdk host() {
        return new Jdk(Runtime.version().feature(), Path.of(System.getProperty("java.home")));
    }

    /** The flag for the kind of object header that is not this JDK's default. From JDK 24. */
    public String otherHeaders() {
        return version >= 27 ? "-XX:-UseCompactObjectHeaders" : "-XX:+UseCompactObjectHeaders";
    }

    public Path program(String name) {
        return home.resolve("bin").resolve(name);
    }

    @Override
    public String toString() {
        return "JDK " + version;
    }
}
