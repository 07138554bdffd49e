package bench;

import harness.Frame;
import harness.Sample;
import harness.Samples;

/** Judges stacks by their roots, in the same way whichever profiler recorded them. */
final class Roots {
    private static final int SHOWN_CHARACTERS = 400;

    private Roots() { }

    /** Whether the oldest Java frame is this method, and the profiler has not marked the stack as truncated. */
    static boolean startsIn(Sample sample, String method) {
        return !sample.stack().truncated() && sample.stack().frames().stream().filter(Frame::isJava).findFirst()
                .map(frame -> frame.name().equals(method)).orElse(false);
    }

    /** Shows the commonest stacks behind a miss on the standard error, without the middle of long ones. */
    static void explain(String row, Samples broken) {
        System.err.print("== " + row + ": ");
        broken.toString().lines().forEach(line -> System.err.println(line.length() <= 2 * SHOWN_CHARACTERS ? line
                : line.substring(0, SHOWN_CHARACTERS) + " ... " + line.substring(line.length() - SHOWN_CHARACTERS)));
    }
}
