package sampler;

/** What a number counts. These are the units of the JVM's PerfData. */
public enum Unit {
    /** A plain number. */
    NONE(1),
    /** Things that happened, or items. */
    EVENTS(4),
    /** An amount of data. */
    BYTES(2),
    /** Time, in nanoseconds. */
    TICKS(3),
    /** A frequency. */
    HERTZ(6);

    final int code;

    Unit(int code) {
        this.code = code;
    }
}
