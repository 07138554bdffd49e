package tests.agent.symbols;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static tests.support.Checks.assertAll;
import static tests.support.Checks.assertShare;

import harness.Child;
import harness.Jdk;
import harness.Jvm;
import harness.Project;
import harness.Run;
import harness.Samples;
import harness.Tool;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The names of the frames of a Rust library, in both of Rust's manglings. */
class RustTest {
    private static final String METHOD = "<rusty::shop::Cart<[u8; 4]> as rusty::shop::Priced>::total";

    @ParameterizedTest
    @ValueSource(strings = {"v0", "legacy"})
    void namesAreThoseOfTheSourceWithoutHashes(String mangling) throws Exception {
        // The option that asks for the legacy mangling is an unstable one.
        Path library = Child.run("env", "RUSTC_BOOTSTRAP=1", "rustc", "--edition=2021", "--crate-type=cdylib", "-O",
                "-Zunstable-options", "-Csymbol-mangling-version=" + mangling,
                Project.SOURCE.resolve("java-tests/programs/rusty.rs")).succeeded().folder().resolve("librusty.so");

        Run run = new Jvm(Jdk.usual(), "Rusty", library).sampled("interval=1ms").record();

        Samples samples = run.samples().holding("Java_Rusty_total");
        assertShare(0.95, samples, sample -> sample.stack().holdsChain("Java_Rusty_total", METHOD)
                && sample.stack().leaf().name().equals("rusty::shop::größe"));
        assertAll(samples, sample -> sample.stack().names().stream()
                .noneMatch(name -> name.matches("_R.*|_ZN.*|.*::h\\p{XDigit}{16}|.*\\$LT\\$.*")));
        assertEquals(samples.holding(METHOD).nanos(),
                Tool.total(Tool.collapse(run.file(), "--unit", "ns"), " as rusty::shop::Priced>::total"));
    }
}
