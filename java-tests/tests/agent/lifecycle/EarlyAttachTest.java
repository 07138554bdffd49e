package tests.agent.lifecycle;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Project;
import harness.Run;
import java.nio.file.Files;
import java.nio.file.Path;
import tests.support.OnEveryJdk;

/** While the JVM starts, it already accepts an attach, but JVMTI is not yet available to the new agent. */
class EarlyAttachTest {
    @OnEveryJdk
    void anAgentThatIsAttachedBeforeTheLivePhaseWaitsForIt(Jdk jdk) throws Exception {
        assumeTrue(jdk.version() > 8 && jdk.version() < 25, "this JVM loads no agent that early");
        try (Child jvm = new Jvm(jdk, "SlowStartLoader")
                .flags("-Djava.system.class.loader=SlowStartLoader", "-XX:+StartAttachListener").start()) {
            jvm.awaitOutput("starting");
            jvm.await("its socket", () -> Files.exists(Path.of("/tmp/.java_pid" + jvm.pid())));

            Child.run("jattach", jvm.pid(), "load", Project.AGENT, true, "file=" + Jvm.FILE).succeeded();

            assertTrue(Run.of(jvm.finish().succeeded()).samples().holding("Burn.java").count() > 0);
        }
    }
}
