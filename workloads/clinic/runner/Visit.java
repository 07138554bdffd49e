package clinic;

import harness.Jdk;
import harness.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** One case: the ailing program and its twin run side by side, and each is recorded once. */
final class Visit {
    private final Case subject;
    private int width;

    Visit(Case subject) {
        this.subject = subject;
    }

    Score run(Jdk jdk) throws Exception {
        ExecutorService background = Executors.newSingleThreadExecutor();
        try (Patient ailing = new Patient(subject, false, jdk); Patient twin = new Patient(subject, true, jdk)) {
            Future<?> twinIsWarm = background.submit(() -> {
                twin.warmUp();
                return null;
            });
            ailing.warmUp();
            twinIsWarm.get();

            Future<Patient.Examination> twinResult = background.submit(twin::examine);
            Patient.Examination result = ailing.examine();
            boolean twinIsClear = keep(twin, twinResult.get().record(), "-healthy").hasNoFinding();
            String named = judge(ailing, keep(ailing, result.record(), ""));
            return new Score(named, twinIsClear, width, result, twinResult.get());
        } finally {
            background.shutdownNow();
        }
    }

    /** Returns where the cause is named, or null. */
    private String judge(Patient ailing, Report report) throws Exception {
        if (subject.symptom() == null) return whereNamed(report, subject.culprit());
        int symptom = report.lineOfWord(subject.symptom());
        Optional<String> command = symptom == 0 ? Optional.empty() : report.commandAfter(symptom);
        if (command.isEmpty()) return null;
        String named = whereNamed(keep(ailing, ailing.run(command.get()), "-next"), subject.culprit());
        return named == null ? null : whereNamed(report, subject.symptom()) + ", then " + named;
    }

    private static String whereNamed(Report report, String cause) {
        int line = cause.contains(".") ? report.lineOfMethod(cause) : report.lineOfWord(cause);
        if (line == 0) return null;
        int finding = report.findingAt(line);
        return "line " + line + (finding == 0 ? " (in no finding)" : " (finding " + finding + ")");
    }

    /** Saves the output and the recording of a command, which must have succeeded. */
    private Report keep(Patient patient, Outcome command, String suffix) throws IOException {
        Files.writeString(Main.RESULTS.resolve(subject.name() + suffix + ".txt"), command.out());
        patient.keepRecording(Main.RESULTS.resolve(subject.name() + suffix + ".jfr"));
        Report report = new Report(command.succeeded().out());
        width = Math.max(width, report.width());
        return report;
    }
}
