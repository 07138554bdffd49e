package tests.cli.formats;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertContains;

import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Project;
import harness.Run;
import harness.RunningJvm;
import harness.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tests.support.OnEveryJdk;

/** The names of a stripped library's functions, without --lines. */
class StrippedNamesTest {
    private static final String FUNCTION = "shop::Cart::total";

    private static Outcome collapse(Path file) throws Exception {
        return Tool.run("convert", file, "--format", "collapsed", "-o", "-").succeeded();
    }

    /** Records a library that has a folder of its own, for its debug file. */
    private static Run recordStripped(Path folder) throws Exception {
        Files.copy(Project.PROGRAMS.resolve("libstripped.so"), folder.resolve("libbare.so"));
        return new Jvm(Jdk.usual(), "Symbols", "bare").libraries(folder.toString()).sampled("interval=2ms").record();
    }

    private static void installDebugFile(Path folder) throws Exception {
        Child.run("objcopy", "--only-keep-debug", Project.PROGRAMS.resolve("libsymbols.so"),
                folder.resolve("libbare.so.debug")).succeeded();
    }

    @Test
    void aDebugFileGivesNamesButNoLinesAndItsLackNoWarning() throws Exception {
        Path folder = Project.newFolder();
        Run run = recordStripped(folder);
        Outcome lacking = collapse(run.file());
        installDebugFile(folder);
        Outcome named = collapse(run.file());

        assertEquals("", lacking.err() + named.err());
        long samples = Tool.total(Tool.parseCollapsed(lacking.out()), "Java_Symbols_total;libbare.so+0x");
        assertTrue(samples > 10, lacking::toString);
        assertEquals(samples, Tool.total(Tool.parseCollapsed(named.out()), "Java_Symbols_total;" + FUNCTION));
        assertFalse(named.out().contains(".cpp"), named::toString);
        assertTrue(Tool.total(Tool.collapse(run.file(), "--include", FUNCTION), "") >= samples - 1);
    }

    @Test
    void aDiffUsesTheNamesOnlyIfBothSidesHaveThem() throws Exception {
        Path folder = Project.newFolder();
        Run run = recordStripped(folder);
        Path collapsed = Files.writeString(folder.resolve("old.collapsed"), collapse(run.file()).out());
        installDebugFile(folder);

        assertContains(Tool.run("diff", run.file(), run.file(), "--json").succeeded().out(), FUNCTION);
        for (Path unnamed : List.of(run.recording().withoutDebugFiles(), collapsed)) {
            String json = Tool.run("diff", unnamed, run.file(), "--json", "--fail-above", "5%").succeeded().out();
            assertFalse(json.contains(FUNCTION), json);
        }
    }

    @OnEveryJdk
    void withoutADebugFileAWaitInLibcHasTheNameOfItsSystemCall(Jdk jdk) throws Exception {
        try (RunningJvm jvm = new RunningJvm(new Jvm(jdk, "Steps", 10))) {
            Run run = Run.of(jvm.tool("record", "-d", "500ms", "-o", Jvm.FILE));
            Map<String, Long> waits =
                    Tool.collapse(run.recording().withoutDebugFiles(), "--view", "wall", "--state", "blocked");

            assertEquals(List.of(), waits.keySet().stream().filter(stack -> stack.matches(".*;libc[^;]*")).toList());
            assertTrue(waits.keySet().stream().anyMatch(stack -> stack.matches(
                    ".*Steps.idle;.*;(sys_futex|[a-z_]*pthread_cond_wait)")), waits::toString);
        }
    }
}
