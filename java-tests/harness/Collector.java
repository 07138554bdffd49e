package harness;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The garbage collectors. Which of them a JDK has depends on its version and on who built it. */
public enum Collector {
    SERIAL("-XX:+UseSerialGC"),
    PARALLEL("-XX:+UseParallelGC"),
    G1("-XX:+UseG1GC"),
    CMS("-XX:+UseConcMarkSweepGC"),
    Z("-XX:+UseZGC"),
    /** A choice in JDK 21 to 23. After those, Z is this one. */
    GENERATIONAL_Z("-XX:+UseZGC", "-XX:+ZGenerational"),
    SHENANDOAH("-XX:+UseShenandoahGC");

    private static final Map<Jdk, List<Collector>> FOUND = new HashMap<>();

    private final String[] flags;

    Collector(String... flags) {
        this.flags = flags;
    }

    /** The collectors that the JDK accepts, leaving out any whose flag it says that it ignores. */
    public static synchronized List<Collector> of(Jdk jdk) throws Exception {
        if (!FOUND.containsKey(jdk)) {
            List<Collector> found = new ArrayList<>();
            for (Collector collector : values()) {
                Outcome trial = collector.in(new Jvm(jdk, "-version")).run();
                if (trial.status() == 0 && !(trial.out() + trial.err()).contains("Ignoring")) found.add(collector);
            }
            FOUND.put(jdk, found);
        }
        return FOUND.get(jdk);
    }

    /** Adds the flags for this collector, with a heap so small that collections happen. */
    public Jvm in(Jvm jvm) {
        return jvm.flags("-XX:+UnlockExperimentalVMOptions", "-Xmx256m").flags(flags);
    }

    /** Whether the collector moves objects while the program runs. */
    public boolean movesConcurrently() {
        return this == Z || this == GENERATIONAL_Z || this == SHENANDOAH;
    }
}
