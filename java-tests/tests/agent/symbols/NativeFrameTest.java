package tests.agent.symbols;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertAll;
import static tests.support.Checks.assertContains;
import static tests.support.Checks.assertShare;

import harness.Child;
import harness.Frame;
import harness.Jdk;
import harness.Jvm;
import harness.Project;
import harness.Samples;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import tests.support.Cases;
import tests.support.OnEveryJdk;

/** The names of C and C++ frames, checked against binutils. */
class NativeFrameTest {
    private static final String FUNCTION = "shop::Cart::total";
    private static final Path LIBRARY = Project.PROGRAMS.resolve("libsymbols.so");

    private record Extent(long start, long size) { }

    @Test
    void cppNamesAreDemangled() throws Exception {
        assertShare(0.95, inLibrary("symbols"), sample -> sample.stack().holdsChain("Java_Symbols_total", FUNCTION)
                && sample.stack().leaf().kind().equals("C++"));
    }

    @Test
    void aStrippedFunctionIsNamedByItsLibraryAndItsStart() throws Exception {
        String name = "libstripped.so+0x" + Long.toHexString(extentOfFunction().start());

        assertShare(0.95, inLibrary("stripped"), sample -> sample.stack().holdsChain("Java_Symbols_total", name));
    }

    @Test
    void aFrameKeepsItsAddressItsLibrarysPathAndItsBuildId() throws Exception {
        Extent extent = extentOfFunction();
        Samples samples = inLibrary("symbols").endingIn(FUNCTION);

        assertAll(samples, sample -> sample.stack().leaf().bytecodeIndex() >= extent.start()
                && sample.stack().leaf().bytecodeIndex() < extent.start() + extent.size());
        Frame frame = samples.list().get(0).stack().leaf();
        assertEquals("libsymbols.so", frame.owner().getName());
        assertEquals(LIBRARY.toRealPath().toString(), frame.owner().getString("libraryPath"));
        assertContains(Child.run("readelf", "--notes", LIBRARY).succeeded().out(),
                ": " + frame.owner().getString("buildId") + "\n");
    }

    @OnEveryJdk
    void noNameInTheJvmItselfIsLeftMangled(Jdk jdk) throws Exception {
        Samples samples = Cases.split(jdk).samples();

        assertTrue(samples.list().stream().flatMap(sample -> sample.stack().frames().stream())
                .anyMatch(frame -> !frame.isJava() && frame.owner().getName().equals("libjvm.so")));
        assertAll(samples, sample -> sample.stack().names().stream().noneMatch(name -> name.startsWith("_Z")));
    }

    private static Samples inLibrary(String library) throws Exception {
        return new Jvm(Jdk.usual(), "Symbols", library).sampled("interval=1ms").recordOnce()
                .samples().holding("Symbols.total");
    }

    private static Extent extentOfFunction() throws Exception {
        String[] columns = Child.run("nm", "--demangle", "--print-size", LIBRARY).succeeded().out().lines()
                .filter(line -> line.contains(FUNCTION)).findFirst().orElseThrow().split(" ");
        return new Extent(Long.parseLong(columns[0], 16), Long.parseLong(columns[1], 16));
    }
}
