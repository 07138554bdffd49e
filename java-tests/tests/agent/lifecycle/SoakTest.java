package tests.agent.lifecycle;

import harness.Soak;
import org.junit.jupiter.api.Test;

/** A short round of ./build.sh soak. */
class SoakTest {
    @Test
    void everyJdkSurvivesAllHazardsAtOnceWithEveryFeatureOn() throws Exception {
        Soak.runAll(10);
    }
}
