package bench;

/** One question that the benchmark answers. A new one is a class, and a row in Main. */
interface Section {
    /** The word that selects it. */
    String name();

    String title();

    /** Measures, and prints Markdown. */
    void run(RunLength length) throws Exception;
}
