package tests.support;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import harness.Jdk;
import harness.Jvm;
import harness.Run;
import harness.Workload;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;

/** Parameters and runs that several test classes share. */
public final class Cases {
    private Cases() { }

    /** Every way to take one value from each list. */
    public static Stream<Arguments> combinations(List<?>... lists) {
        Stream<List<Object>> rows = Stream.of(List.of());
        for (List<?> list : lists) {
            rows = rows.flatMap(row -> list.stream()
                    .map(value -> Stream.<Object>concat(row.stream(), Stream.of(value)).toList()));
        }
        return rows.map(row -> Arguments.of(row.toArray()));
    }

    /** The JDKs that have a feature. Skips the test if there is none. */
    public static List<Jdk> jdksFrom(int version, String feature) {
        List<Jdk> jdks = Jdk.all().stream().filter(jdk -> jdk.version() >= version).toList();
        assumeTrue(!jdks.isEmpty(), feature + " need Java " + version);
        return jdks;
    }

    /** A workload sampled as densely as the timer allows, down to 1 ms. */
    public static Run profile(Jdk jdk, Workload workload, String timer) throws Exception {
        assumeTrue(workload.runsOn(jdk), "Debian's JDBC drivers need Java 11");
        assumeTimer(timer, false);
        return workload.on(jdk, 2).sampled("interval=1ms,timer=" + timer).recordOnce();
    }

    /**
     * Skips the test if perf is forbidden. Asks the kernel and not the agent, so that a broken perf timer fails its
     * tests instead of skipping them.
     */
    public static void assumeTimer(String timer, boolean unprivileged) throws Exception {
        if (!timer.equals("perf")) return;
        Jvm probe = new Jvm(Jdk.usual(), "Perf");
        if (unprivileged) probe.unprivileged();
        assumeTrue(probe.run().succeeded().number("allowed") == 1, "the kernel refuses perf_event_open to this user");
    }

    public static Run split(Jdk jdk) throws Exception {
        return profile(jdk, Workload.SPLIT, "posix");
    }
}
