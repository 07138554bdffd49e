package tests.cli.commands;

import static harness.Installation.BUILT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertContains;

import harness.AttachTarget;
import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Recording;
import harness.Terminal;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import tests.support.AttachChecks;

/** sampler top, and the other commands that behave differently on a terminal. */
class TerminalTest {
    @Test
    void topSortsSwitchesViewAndShowsCallers() throws Exception {
        try (AttachTarget target = new AttachTarget(new Jvm(Jdk.usual(), "AttachTarget", "till\033[2J"));
                Terminal terminal =
                        new Terminal("sampler top " + target.pid() + " --last 1h " + AttachTarget.OPTIONS)) {
            terminal.await("view cpu  sorted by self");
            target.work();
            terminal.await(screen -> screen.contains("burn_inner") && screen.contains("Split.mix")
                    && screen.matches("(?s).* (2[89]|3\\d)\\d ms +\\S+ +till\\?\\[2J tid=.*")
                    && rows(screen).get(0).matches(".*(Split.mix|burn_inner)")
                    && screen.matches("(?s).* site *\n.*%  Split\\.mix:\\d+ *\n.* method *\n.*"));
            terminal.press("p");
            String hottest = name(rows(terminal.await("Paused")).get(0));

            terminal.press("Enter");
            String caller = hottest.equals("Split.mix") ? "Split.large" : "burn_outer";
            terminal.await(screen -> screen.contains("callers of " + hottest) && rows(screen).get(0).endsWith(caller));
            terminal.press("Right");
            terminal.await("callers of " + caller);
            terminal.press("Left");
            terminal.press("Left");
            terminal.press("s");
            terminal.await(screen -> screen.contains("by total")
                    && name(rows(screen).get(0)).matches("java.lang.Thread.run|AttachTarget.*|Burn.*"));
            terminal.press("s");
            terminal.await(screen -> {
                List<String> names = rows(screen).stream().limit(10).map(TerminalTest::name).toList();
                return screen.contains("by name") && names.equals(names.stream().sorted().toList());
            });
            terminal.press("v");
            terminal.press("t");
            terminal.await(screen -> screen.contains("view wall") && screen.contains("main tid="));
            terminal.press("t");
            terminal.resize(20, 3);
            terminal.press("NPage");
            terminal.resize(100, 30);
            terminal.await(screen -> screen.lines().skip(29).anyMatch(line -> line.contains("q quit")));
            assertEquals("recording", target.state());

            terminal.press("q");

            assertFalse(terminal.await("status=0").contains("q quit"));
            assertEquals("idle", target.state());
        }
    }

    @Test
    void topIsPlainTextInAPipeAndFollowsARecordingWithoutEndingIt() throws Exception {
        try (AttachTarget target =
                new AttachTarget(AttachTarget.on(Jdk.usual()).agent("file=off," + AttachTarget.OPTIONS));
                Child top = BUILT.start("top", target.pid(), "--last", "1h", "--top", 2)) {
            top.awaitOutput("view cpu");
            target.work();
            top.awaitOutput("Split.mix");
            Outcome outcome = top.terminate().succeeded();

            assertContains(outcome.out(), "work tid=");
            assertFalse(outcome.out().contains("\033"));
            assertEquals("recording", target.state());
            assertContains(BUILT.run("top", target.pid(), "java=1ms", "-d", "100ms").succeeded().out(), "view cpu");
            assertContains(BUILT.run("status", target.pid()).succeeded().out(), "recording", "java 4ms");
        }
    }

    @Test
    void aSignalEndsTopOnATerminalThatIsStoppedAndItsModesAreRestored() throws Exception {
        try (AttachTarget target = new AttachTarget(AttachTarget.on(Jdk.usual()));
                Terminal terminal = new Terminal("sh -c 'echo $$ >pid; exec sampler top " + target.pid()
                        + "'; stty -a >modes; touch ended")) {
            terminal.await("view cpu");
            long top = Long.parseLong(Files.readString(terminal.folder().resolve("pid")).strip());
            terminal.press("C-s");
            terminal.press("s");
            target.child().await("the stall", () -> AttachChecks.isWriting(top));

            AttachTarget.signal("TERM", top);

            target.child().await("the end of top", () -> Files.exists(terminal.folder().resolve("ended")));
            assertContains(Files.readString(terminal.folder().resolve("modes")), " icanon ");
            assertEquals("idle", target.state());
        }
    }

    @Test
    void recordShowsProgressAndCtrlCStillWritesTheOutput() throws Exception {
        try (AttachTarget target = new AttachTarget(AttachTarget.on(Jdk.usual()));
                Terminal terminal = new Terminal("sampler record " + target.pid() + " -d 1h -o a.jfr "
                        + AttachTarget.OPTIONS)) {
            terminal.await(" samples");
            target.work();
            terminal.await(screen -> screen.matches("(?s).*\\[ +] \\d+ s, [1-9][\\d,]* samples.*"));

            terminal.press("C-c");

            String screen = terminal.await("status=0");
            assertTrue(screen.contains("wrote a.jfr") && !screen.contains("warning"), screen);
            AttachChecks.assertWorked(Recording.read(terminal.folder().resolve("a.jfr")).samples());
        }
    }

    @Test
    void ctrlCEndsAStreamAndItsReportIsStillPrinted() throws Exception {
        try (AttachTarget target =
                new AttachTarget(AttachTarget.on(Jdk.usual()).agent("file=off," + AttachTarget.OPTIONS));
                Terminal terminal = new Terminal("sampler stream " + target.pid() + "; sampler stream " + target.pid()
                        + " | sampler report - --top 1")) {
            terminal.await("is a terminal");
            target.child().await("the reader",
                    () -> BUILT.run("status", target.pid(), "--json").out().contains("\"readers\": 1"));
            target.work();
            target.work();

            terminal.press("C-c");

            assertContains(terminal.await("status=0"), "Hottest methods", "work tid=");
        }
    }

    /** The lines below the methods' heading. */
    private static List<String> rows(String screen) {
        return screen.lines().dropWhile(line -> !line.matches(".*(total  method|callers of ).*")).skip(1)
                .map(String::strip).toList();
    }

    private static String name(String row) {
        return row.replaceFirst("^.*% +", "");
    }
}
