package clinic;

import harness.Jdk;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** ./build.sh clinic. The arguments name cases. Standard output gets only the scores, as Markdown. */
public final class Main {
    static final Path JARS = Path.of(System.getProperty("sampler.build"), "clinic-jars");
    static final Path RESULTS = Path.of(System.getProperty("sampler.build"), "clinic");

    private Main() { }

    public static void main(String[] args) throws Exception {
        List<Case> cases = args.length == 0 ? Case.ALL : Stream.of(args).map(Main::named).toList();
        Jdk jdk = Jdk.usual();
        Runtime.getRuntime().addShutdownHook(new Thread(() ->
                ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly)));
        Files.createDirectories(RESULTS);

        System.out.println("The clinic on " + jdk + "\n\n" + Score.HEADINGS);
        List<Score> scores = new ArrayList<>();
        int skipped = 0;
        for (Case subject : cases) {
            Optional<String> obstacle = subject.obstacle();
            if (obstacle.isPresent()) {
                System.out.println("| " + subject.name() + " | | | | | | | skipped: " + obstacle.get() + " |");
                skipped++;
                continue;
            }
            Optional<Jdk> fitting = Stream.concat(Stream.of(jdk), Jdk.all().stream())
                    .filter(each -> subject.ailsOn(each.version())).findFirst();
            if (fitting.isEmpty()) {
                System.out.println("| " + subject.name() + " | | | | | | | **no JDK that has it** |");
                continue;
            }
            try {
                Score score = new Visit(subject).run(fitting.get());
                scores.add(score);
                System.out.println(score.row(subject));
            } catch (AssertionError | ExecutionException e) {
                e.printStackTrace();
                System.out.println("| " + subject.name() + " | | | | | | | **did not run** |");
            }
        }
        long passed = scores.stream().filter(Score::passed).count();
        System.out.printf("%n%d of %d cases passed: %d causes were named, and %d twins had no finding.%n", passed,
                cases.size(), scores.stream().filter(score -> score.named() != null).count(),
                scores.stream().filter(Score::twinIsClear).count());
        System.exit(passed + skipped == cases.size() ? 0 : 1);
    }

    private static Case named(String name) {
        Optional<Case> found = Case.ALL.stream().filter(subject -> subject.name().equals(name)).findFirst();
        if (found.isEmpty()) {
            System.err.println("build.sh: " + name + ": no such case; use "
                    + Case.ALL.stream().map(Case::name).collect(Collectors.joining(", ")));
            System.exit(2);
        }
        return found.get();
    }
}
