package clinic;

import java.time.Duration;
import java.util.Locale;

/**
 * How the tool did on a case.
 *
 * @param named where the cause was named, or null
 * @param width that of the widest line of the case's reports
 */
record Score(String named, boolean twinIsClear, int width, Patient.Examination ailing, Patient.Examination twin) {
    static final String HEADINGS = """
            | case | cause | named at | twin | columns | cores, ailing / twin | p95 in ms, ailing / twin | result |
            | --- | --- | --- | --- | --- | --- | --- | --- |""";

    boolean passed() {
        return named != null && twinIsClear && width <= Report.COLUMNS;
    }

    String row(Case subject) {
        return String.format(Locale.ROOT, "| %s | `%s` | %s | %s | %d | %.2f / %.2f | %s / %s | %s |", subject.name(),
                subject.culprit(), named == null ? "**not named**" : named,
                twinIsClear ? "no finding" : "**not clear**", width, ailing.cores(), twin.cores(),
                millis(ailing.p95()), millis(twin.p95()), passed() ? "passed" : "**missed**");
    }

    private static String millis(Duration time) {
        return time == null ? "no answer" : String.format(Locale.ROOT, "%.1f", time.toNanos() / 1e6);
    }
}
