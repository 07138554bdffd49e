package tests.agent.sampling;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertSharesMatch;

import harness.Intervals;
import harness.Jdk;
import harness.Jvm;
import harness.Run;
import harness.Workload;
import java.util.List;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Separate intervals for Java and native time. */
class IntervalsTest {
    static List<Intervals> unequal() {
        return Intervals.UNEQUAL;
    }

    @ParameterizedTest
    @MethodSource("unequal")
    void eachKindOfTimeIsSampledAtItsOwnRateAndWeighedToMatch(Intervals intervals) throws Exception {
        Run run = Workload.SPLIT.on(Jdk.usual(), intervals.bothOn() ? 5 : 2).sampled(intervals.toString()).record();

        for (Intervals.Part part : intervals.parts(run)) {
            assertTrue(part.matches(), () -> "expected " + part.expectedCount() + " samples: " + part);
        }
        if (intervals.bothOn()) assertSharesMatch(Workload.SPLIT, run);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', value = {
        "interval=20ms                   | 20000000 | 20000000",
        "java=5ms,interval=20ms          | 5000000  | 20000000",
        "interval=20ms,native=off        | 20000000 | 0",
        "Native = 0.03S , JAVA = 7000us, | 7000000  | 30000000"})
    void intervalSetsWhicheverIsNotGivenItself(String options, long javaNanos, long nativeNanos) throws Exception {
        RecordedEvent settings = new Jvm(Jdk.usual(), "Hello").sampled(options).record().recording().settings();

        assertEquals(javaNanos, settings.getLong("javaInterval"));
        assertEquals(nativeNanos, settings.getLong("nativeInterval"));
    }
}
