package bench;

import harness.Jvm;

/** HotSpot's garbage collectors. */
enum Collector {
    G1("G1", "G1"),
    PARALLEL("Parallel", "Parallel"),
    SERIAL("Serial", "Serial"),
    ZGC("ZGC", "Z"),
    SHENANDOAH("Shenandoah", "Shenandoah");

    private final String title;
    private final String flag;

    Collector(String title, String nameInFlag) {
        this.title = title;
        flag = "-XX:+Use" + nameInFlag + "GC";
    }

    Jvm addTo(Jvm jvm) {
        return jvm.flags(flag);
    }

    /** Whether it moves objects while the program runs. */
    boolean isConcurrent() {
        return this == ZGC || this == SHENANDOAH;
    }

    @Override
    public String toString() {
        return title;
    }
}
