package arm64;

import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tests.support.Checks.assertAll;
import static tests.support.Checks.assertShare;

import harness.Collector;
import harness.Jdk;
import harness.Jvm;
import harness.Run;
import harness.Samples;
import java.util.Collections;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Stack chunks, in the two ways that arm64 has of its own: with ZGC's references, and with signed addresses. */
class VirtualThreadTest {
    static Stream<Arguments> setups() {
        return Jdk.all().stream().flatMap(jdk -> Stream.of(Arguments.of(jdk, Collector.Z, "none"),
                Arguments.of(jdk, Collector.G1, "pac-ret")));
    }

    @ParameterizedTest
    @MethodSource("setups")
    void aMountedThreadHasItsNameAndAllItsFrames(Jdk jdk, Collector collector, String protection) throws Exception {
        assumeTrue(jdk.version() >= (protection.equals("none") ? 21 : 22), "this JDK cannot run them so");
        Run run = collector.in(new Jvm(jdk, "VirtualThreads", 1500))
                .flags("-Xmx64m", "-XX:UseBranchProtection=" + protection).sampled("interval=1ms,thread=Fork*")
                .record();
        Map<String, Long> depths = run.outcome().numbers();
        Samples mounted = run.samples().where(sample -> sample.virtualThread() != null);
        Samples computing = mounted.holding("VirtualThreads.compute");

        System.out.println(jdk + ", " + collector + ", " + protection + ": "
                + mounted.where(sample -> sample.stack().isMarked()).count() + " of " + mounted.count() + " marked");
        assertShare(0.99, mounted, sample -> !sample.stack().isMarked());
        assertAll(computing, sample -> {
            long depth = depths.get(String.valueOf(sample.virtualThread().getJavaThreadId()));
            return sample.virtualThread().getJavaName().equals("virtual-" + depth) && (sample.stack().isMarked()
                    || Collections.frequency(sample.stack().names(), "VirtualThreads.descend") == depth);
        });
    }
}
