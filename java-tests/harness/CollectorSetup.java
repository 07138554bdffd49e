package harness;

import java.util.ArrayList;
import java.util.List;

/**
 * A collector, set up so that a program can wait for collections. With a generational collector, those are young
 * collections.
 */
public record CollectorSetup(Jdk jdk, Collector collector, boolean isGenerationalShenandoah) {
    /** Every collector that the JDK has, except the ZGC of JDK 11, whose timer counts only whole seconds. */
    public static List<CollectorSetup> of(Jdk jdk) throws Exception {
        List<CollectorSetup> all = new ArrayList<>();
        for (Collector collector : Collector.of(jdk)) {
            if (collector != Collector.Z || jdk.version() > 11) all.add(new CollectorSetup(jdk, collector, false));
            if (collector == Collector.SHENANDOAH && jdk.version() >= 25) {
                all.add(new CollectorSetup(jdk, collector, true));
            }
        }
        return all;
    }

    public boolean isGenerationalZ() {
        return collector == Collector.GENERATIONAL_Z || collector == Collector.Z && jdk.version() >= 24;
    }

    /**
     * A JVM that runs GarbageAndLeak. The flags keep garbage from being promoted just because a collection came while
     * it was being made.
     */
    public Jvm garbageAndLeak(int rounds, String kinds) {
        Jvm jvm = collector.in(new Jvm(jdk, "GarbageAndLeak", rounds, kinds)).flags("-Xms256m");
        if (!collector.movesConcurrently()) return jvm.flags("-Xmn48m");
        jvm.flags("-Dtimed=true");
        if (isGenerationalZ()) {
            return jvm.flags("-XX:+UnlockDiagnosticVMOptions", "-XX:+ZCollectionIntervalOnly",
                    "-XX:ZCollectionIntervalMinor=0.02", "-XX:ZTenuringThreshold=8");
        }
        if (isGenerationalShenandoah) {
            return jvm.flags("-XX:ShenandoahGCMode=generational", "-XX:ShenandoahGuaranteedYoungGCInterval=20");
        }
        return jvm.flags(collector == Collector.Z ? "-XX:ZCollectionInterval=0.02"
                : "-XX:ShenandoahGuaranteedGCInterval=20");
    }

    @Override
    public String toString() {
        return jdk + ", " + (isGenerationalZ() ? Collector.GENERATIONAL_Z
                : isGenerationalShenandoah ? "GENERATIONAL_" + collector : collector);
    }
}
