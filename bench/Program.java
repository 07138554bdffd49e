package bench;

import static harness.Collector.G1;
import static harness.Collector.GENERATIONAL_Z;
import static harness.Collector.PARALLEL;
import static harness.Collector.SERIAL;
import static harness.Collector.SHENANDOAH;
import static harness.Collector.Z;

import harness.Collector;
import harness.Jdk;
import harness.Jvm;
import harness.Project;
import harness.Workload;
import java.util.List;
import java.util.Map;

/** The programs whose stacks are hard to walk, each with the collector that it gets on each JDK. */
enum Program {
    H2("H2", Map.of(11, G1, 17, PARALLEL, 21, SHENANDOAH, 25, Z, 26, G1, 27, SHENANDOAH)),
    SQLITE("SQLite", Map.of(11, PARALLEL, 17, G1, 21, SERIAL, 25, G1, 26, Z, 27, PARALLEL)),
    STUBS("Stubs", Map.of(8, PARALLEL, 11, SERIAL, 17, Z, 21, G1, 25, SHENANDOAH, 26, SERIAL, 27, G1)),
    INTRINSICS("Intrinsics",
            Map.of(8, G1, 17, SHENANDOAH, 21, GENERATIONAL_Z, 25, PARALLEL, 26, SHENANDOAH, 27, Z)),
    JAVAC("javac", Map.of(8, SERIAL, 25, G1, 26, PARALLEL, 27, G1)),
    JETTY("Jetty", Map.of(11, G1, 21, Z, 26, G1, 27, Z)),
    CLOJURE("Clojure", Map.of(17, G1, 25, SERIAL, 26, G1, 27, SERIAL));

    private static final List<String> JETTY_JARS = List.of("servlet-api", "jetty9-http", "jetty9-io",
            "jetty9-security", "jetty9-server", "jetty9-servlet", "jetty9-util");

    private final String title;
    private final Map<Integer, Collector> collectors;

    Program(String title, Map<Integer, Collector> collectors) {
        this.title = title;
        this.collectors = collectors;
    }

    /** The installed JDKs among those listed for this program, or else the usual JDK. */
    List<Jdk> jdks() {
        List<Jdk> own = Jdk.all().stream().filter(jdk -> collectors.containsKey(jdk.version())).toList();
        boolean canRun = this != H2 && this != SQLITE || Workload.H2.runsOn(Jdk.usual());
        return own.isEmpty() && canRun ? List.of(Jdk.usual()) : own;
    }

    /** The collector for this JDK, or G1 if this build of the JDK lacks it. */
    Collector collector(Jdk jdk) throws Exception {
        Collector wanted = collectors.getOrDefault(jdk.version(), G1);
        return Collector.of(jdk).contains(wanted) ? wanted : G1;
    }

    /** The frame that every whole stack of its threads named "work" holds. */
    String root() {
        return this == JETTY ? "Server.root" : Workload.ROOT;
    }

    /** A JVM in which those threads work for this much CPU time. */
    Jvm on(Jdk jdk, double seconds) throws Exception {
        Jvm jvm = switch (this) {
            case H2 -> Workload.H2.on(jdk, seconds);
            case SQLITE -> Workload.SQLITE.on(jdk, seconds);
            case STUBS -> Workload.STUBS.on(jdk, seconds);
            case INTRINSICS -> new Jvm(jdk, "Intrinsics", seconds).onCpuClock();
            case JAVAC -> new Jvm(jdk, "Javac", seconds, Project.SOURCE.resolve("workloads")).onCpuClock();
            case JETTY -> withJetty(new Jvm(jdk, "Server", seconds));
            case CLOJURE -> withJars(new Jvm(jdk, "clojure.main", Project.SOURCE.resolve("workloads/bench/words.clj"),
                    seconds), List.of("clojure")).onCpuClock();
        };
        return collector(jdk).in(jvm);
    }

    static Jvm withJetty(Jvm jvm) {
        return withJars(jvm, JETTY_JARS);
    }

    private static Jvm withJars(Jvm jvm, List<String> names) {
        names.forEach(name -> jvm.jar(Project.JARS.resolve(name + ".jar")));
        return jvm;
    }

    @Override
    public String toString() {
        return title;
    }
}
