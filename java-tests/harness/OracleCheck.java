package harness;

import harness.GeneratedProgram.Call;
import harness.GeneratedProgram.Method;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Compares the recording of a generated program with the truth. A stack is possible if it follows the call tree from
 * the thread's root, with each caller at the line of its call, and only the expected frames between two methods.
 * Calls that the tree does not hold, such as those into the JDK, are for Bytecode to check.
 */
public final class OracleCheck {
    private static final Pattern THREAD_ROOT = Pattern.compile(
            "OracleDriver\\.run;(OracleDriver\\.(awaitCompilers|measure);)?OracleDriver\\.takeTurns;");
    private static final String MEASURING = "OracleDriver.measure";

    private final GeneratedProgram program;
    private final Run run;
    private final boolean checksOtherFrames;
    private final Set<String> ownMethods = new HashSet<>();
    private final Map<String, List<Sample>> faults = new LinkedHashMap<>();
    /** Nanoseconds by path in the tree, callees included; and those that end there without a position. */
    private final Map<String, Long> recorded = new HashMap<>();
    private final Map<String, Long> withoutPosition = new HashMap<>();

    /** The share of the measured time under one path in the tree, from 0 to 1. */
    public record Share(String path, double truth, double recorded, double chance) {
        public double errorBeyondChance() {
            return Math.max(0, Math.abs(recorded - truth) - chance);
        }
    }

    /** Without `checksOtherFrames`, only the program's own frames count, as other profilers hide or rename the rest. */
    public OracleCheck(GeneratedProgram program, Run run, boolean checksOtherFrames) {
        this.program = program;
        this.run = run;
        this.checksOtherFrames = checksOtherFrames;
        addNames(program.root());
        List<Instant> rooted = run.work().where(this::hasRoot).list().stream().map(Sample::time).sorted().toList();
        for (Sample sample : run.work().list()) {
            // Before and after those, the thread is starting or ending.
            boolean mustHaveRoot = rooted.isEmpty()
                    || sample.time().isAfter(rooted.get(0)) && sample.time().isBefore(rooted.get(rooted.size() - 1));
            if (isIncomplete(sample) || !hasRoot(sample) && !mustHaveRoot) continue;
            follow(sample).ifPresent(fault -> faults.computeIfAbsent(fault, key -> new ArrayList<>()).add(sample));
        }
    }

    public Samples impossible() {
        return new Samples(faults.values().stream().flatMap(List::stream).toList());
    }

    /** The commonest impossible calls, each with one of its stacks. */
    public String describeImpossible() {
        return faults.entrySet().stream().sorted(Comparator.comparing(fault -> -fault.getValue().size())).limit(5)
                .map(fault -> "\n  " + fault.getValue().size() + " times " + fault.getKey() + " in "
                        + fault.getValue().get(0).stack().frames().stream()
                                .map(frame -> frame.name() + ":" + frame.line() + " (" + frame.kind() + ")").toList())
                .collect(Collectors.joining());
    }

    public Samples incomplete() {
        return run.work().where(this::isIncomplete);
    }

    public Samples measured() {
        return run.work().holding(MEASURING);
    }

    /** The share of the measured time that is marked as lacking a position. */
    public double shareWithoutPosition() {
        return measured().share(OracleCheck::lacksPosition);
    }

    /** Of every task, and of every path in the tasks whose rounds are known. The worst comes first. */
    public List<Share> shares() {
        List<Share> shares = new ArrayList<>();
        Samples measured = measured();
        Totals totals = new Totals(measured.nanos(), measured.effectiveCount());
        List<Call> tasks = program.root().calls();
        for (int task = 0; task < tasks.size(); task++) {
            double truth = (double) run.number("task" + task + "_ns") / run.number("measured_ns");
            addShares(shares, totals, "", tasks.get(task), truth, 0);
        }
        shares.sort(Comparator.comparing((Share share) -> share.chance - Math.abs(share.recorded - share.truth)));
        return shares;
    }

    private record Totals(double nanos, double samples) { }

    /** Time without a position may belong to any callee, so it can make up for what those lack. */
    private void addShares(List<Share> shares, Totals totals, String callers, Call call, double truth, long unplaced) {
        String path = extend(callers, call);
        long maybeHere = unplaced + withoutPosition.getOrDefault(callers, 0L);
        double share = recorded.getOrDefault(path, 0L) / totals.nanos;
        if (share < truth) share = Math.min(truth, share + maybeHere / totals.nanos);
        shares.add(new Share(path, truth, share, SamplingError.ofShare(truth, totals.samples)));
        long rounds = call.callee().totalRounds();
        for (Call inner : rounds > 0 ? call.callee().calls() : List.<Call>of()) {
            addShares(shares, totals, path, inner, truth * inner.callee().totalRounds() / rounds, maybeHere);
        }
    }

    private static String extend(String path, Call call) {
        return path + ":" + call.line() + ";" + call.callee().name();
    }

    private void addNames(Method method) {
        ownMethods.add(method.name());
        method.calls().forEach(call -> addNames(call.callee()));
    }

    /** The marker says: the method before it, or one that is inlined in that. */
    private static boolean lacksPosition(Sample sample) {
        return sample.stack().frames().stream().anyMatch(frame -> frame.name().endsWith(" or inlined]"));
    }

    private boolean hasRoot(Sample sample) {
        return sample.stack().holds("OracleDriver.run");
    }

    /** Other profilers have no markers, so there a stack without its root counts as incomplete, not as impossible. */
    private boolean isIncomplete(Sample sample) {
        return checksOtherFrames ? sample.stack().isMarked() || sample.stack().holds("[missing native frames]")
                : !hasRoot(sample);
    }

    /** Adds the sample to the paths that it lies under, as far as it is possible, and describes the rest. */
    private Optional<String> follow(Sample sample) {
        if (!hasRoot(sample)) return Optional.of("no root and no marker");
        long weight = sample.stack().holds(MEASURING) ? sample.weight() : 0;
        StringBuilder between = new StringBuilder();
        Frame caller = null;
        Method method = program.root();
        String path = "";
        for (Frame frame : sample.stack().frames()) {
            if (!ownMethods.contains(frame.name())) {
                between.append(frame.name()).append(';');
                continue;
            }
            Optional<Call> call = caller == null ? Optional.of(new Call(0, THREAD_ROOT, method)) : find(method, caller,
                    frame);
            if (call.isEmpty() || !call.get().callee().name().equals(frame.name())
                    || checksOtherFrames && !call.get().between().matcher(between).matches()) {
                return Optional.of((caller == null ? "the root" : caller.name() + ":" + caller.line()) + " calls "
                        + between + frame.name());
            }
            if (caller != null) {
                path = extend(path, call.get());
                recorded.merge(path, weight, Long::sum);
            }
            method = call.get().callee();
            caller = frame;
            between.setLength(0);
        }
        if (lacksPosition(sample)) withoutPosition.merge(path, weight, Long::sum);
        return Optional.empty();
    }

    /** JDK 8 records no line for the call of some methods that it inlines. */
    private static Optional<Call> find(Method method, Frame caller, Frame callee) {
        return method.calls().stream().filter(call -> call.callee().name().equals(callee.name())
                && (call.line() == caller.line() || caller.line() < 0 && callee.kind().equals("Inlined"))).findAny();
    }
}
