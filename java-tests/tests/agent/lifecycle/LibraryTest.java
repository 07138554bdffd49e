package tests.agent.lifecycle;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import harness.Child;
import harness.Project;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The agent runs in the application's process, so it exports little and needs no library but glibc. */
class LibraryTest {
    @Test
    void onlyTheEntryPointsAreExported() throws Exception {
        List<String> names = Child.run("nm", "--dynamic", "--defined-only", Project.AGENT).succeeded().out()
                .lines().map(line -> line.substring(line.lastIndexOf(' ') + 1)).toList();

        assertTrue(names.contains("Agent_OnLoad"), names::toString);
        assertEquals(List.of(), names.stream().filter(name -> !name.matches("(Agent|sampler|Java_sampler)_.*"))
                .toList());
    }

    @Test
    void onlyGlibcIsNeeded() throws Exception {
        String section = Child.run("readelf", "--dynamic", Project.AGENT).succeeded().out();
        List<String> needed = Pattern.compile("\\(NEEDED\\).*\\[(.*)]").matcher(section).results()
                .map(match -> match.group(1)).toList();

        assertTrue(needed.contains("libc.so.6"), section);
        assertEquals(List.of(),
                needed.stream().filter(name -> !name.matches("(lib(c|m|dl|rt|pthread)\\.so|ld-linux).*")).toList());
    }
}
