package sampler;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.IntFunction;
import java.util.regex.Pattern;

/** A named value that the agent reads, and the list of them all. */
abstract class Metric {
    /** In the order of the agent's enum metric_kind. */
    enum Kind { CONSTANT, COUNTER, VARIABLE, GAUGE }

    private static final int LIMIT = 1024;
    private static final int LONGEST_NAME = 128;
    private static final Pattern NAME = Pattern.compile("(?!(java|sun|com\\.sun|sampler)\\.)[\\w-]+(\\.[\\w-]+)*");
    private static final Map<String, Metric> BY_NAME = new HashMap<>();
    private static final AtomicReferenceArray<Metric> ALL = new AtomicReferenceArray<>(LIMIT);

    private String name;
    private Kind kind;
    private Unit unit;

    /** A Long, a String, or null for no value. */
    abstract Object read();

    /** Runs the static initializer. */
    static void initialize() { }

    static Metric at(int number) {
        return ALL.get(number);
    }

    static String quote(String name) {
        if (name == null) return "null";
        String start = name.length() > LONGEST_NAME ? name.substring(0, LONGEST_NAME) + "..." : name;
        return '"' + start.replaceAll("\\p{Cc}", "?") + '"';
    }

    /** Finds the metric with that name, or else creates it by calling `maker` with its number. */
    static Metric of(String name, Kind kind, Unit unit, IntFunction<Metric> maker) {
        if (unit == null) throw new IllegalArgumentException(quote(name) + ": its unit is null; use Unit.NONE");
        synchronized (Agent.LOCK) {
            Metric metric = BY_NAME.get(name);
            if (metric == null) return add(name, kind, unit, maker);
            if (metric.kind == kind && metric.unit == unit) return metric;
            throw new IllegalArgumentException(quote(name) + ": is taken by a "
                    + (metric.kind + " with the unit " + metric.unit).toLowerCase(Locale.ROOT)
                            + "; choose another name");
        }
    }

    private static Metric add(String name, Kind kind, Unit unit, IntFunction<Metric> maker) {
        int number = BY_NAME.size();
        if (name == null || name.length() > LONGEST_NAME || !NAME.matcher(name).matches()) {
            throw new IllegalArgumentException(quote(name) + ": is no name for a counter; use up to " + LONGEST_NAME
                    + " letters, digits, _ and -, in parts joined by dots, and not java., sun., com.sun. or"
                    + " sampler. first");
        }
        if (number == LIMIT) {
            throw new IllegalArgumentException(quote(name) + ": is over the limit of " + LIMIT
                    + " counters; use fewer names");
        }
        Metric metric = maker.apply(number);
        metric.name = name;
        metric.kind = kind;
        metric.unit = unit;
        ALL.set(number, metric);
        if (Agent.client() >= 0) Agent.addMetric(Agent.client(), number, name, kind.ordinal(), unit.code, false);
        BY_NAME.put(name, metric);
        return metric;
    }

    static void registerAll(int client) {
        for (int number = 0; number < BY_NAME.size(); number++) {
            Metric metric = at(number);
            Agent.addMetric(client, number, metric.name, metric.kind.ordinal(), metric.unit.code, true);
        }
    }

    @Override
    public String toString() {
        return name;
    }
}
