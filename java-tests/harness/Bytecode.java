package harness;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Says which calls can happen, from the class files as a JDK's own javap lists them. Where two Java frames are
 * adjacent, the caller's bytecode index must hold a call of the callee's name. That also holds where the JVM calls into
 * Java, since native frames then lie between the two.
 */
public final class Bytecode {
    private static final Pattern CLASS = Pattern.compile("^(?:\\w+ )*?(?:class|interface) ([^ <]+)");
    private static final Pattern METHOD = Pattern.compile("^  (?:static \\{}|(?:\\S.* )?([^ (]+)\\()");
    private static final Pattern CALL = Pattern.compile("^ +(\\d+): invoke.*// \\w+ (?:#\\d+|(\\S+?)):");
    /** Classes that are made, or made anew, at run time. */
    private static final Pattern GENERATED =
            Pattern.compile("\\$\\$|LambdaForm\\$|\\$Holder|Species_|\\.Generated|\\$Proxy|[+/.]0x");
    private static final Pattern CALL_STUB = Pattern.compile("I2C/C2I adapters|[iv]table stub");
    private static final String DYNAMIC = "java/lang/invoke/MethodHandle.invoke";
    /** A frame whose index is not known may make any of its method's calls. */
    private static final String UNKNOWN_INDEX = "-1";
    private static final Map<Jdk, Bytecode> OF_JDK = new ConcurrentHashMap<>();

    private final Jdk jdk;
    private final Set<String> listed = new HashSet<>();
    /** What is called at each Class.method@index. Overloads share their entries. */
    private final Map<String, Set<String>> targets = new ConcurrentHashMap<>();

    private Bytecode(Jdk jdk) {
        this.jdk = jdk;
    }

    /**
     * Returns an instance that knows the classes in these samples, which come from the JDK, the programs or the jars.
     */
    public static Bytecode of(Jdk jdk, Samples samples, Path... jars) throws Exception {
        Bytecode bytecode = OF_JDK.computeIfAbsent(jdk, Bytecode::new);
        bytecode.list(samples, jars);
        return bytecode;
    }

    /** Whether the frame's code is in no class file, so that nothing is known of its calls. */
    public static boolean isGenerated(Frame frame) {
        return frame.isJava() && GENERATED.matcher(frame.owner().getName()).find();
    }

    /** Describes the first call in the stack that cannot happen. */
    public Optional<String> impossibleCall(Stack stack) {
        for (int i = 1; i < stack.frames().size(); i++) {
            Frame caller = stack.frames().get(i - 1);
            Frame callee = stack.frames().get(i);
            if (caller.isJava() && !isGenerated(caller) && !isPossible(caller, callee)) {
                return Optional.of(site(caller) + " (" + caller.kind() + ") calls " + targetsOf(caller) + ", not "
                        + callee.name() + " (" + callee.kind() + ")");
            }
        }
        return Optional.empty();
    }

    private boolean isPossible(Frame caller, Frame callee) {
        if (caller.name().equals("jdk.internal.vm.Continuation.enterSpecial")) {
            return !callee.isJava() || callee.name().equals("jdk.internal.vm.Continuation.enter");
        }
        if (!callee.isJava()) return !CALL_STUB.matcher(callee.name()).matches() || !targetsOf(caller).isEmpty();
        return targetsOf(caller).stream().anyMatch(target -> lastPart(target).equals(lastPart(callee.name()))
                || target.matches("java/lang/invoke/(Method|Var)Handle\\..*")
                        && (callee.name().startsWith("java.lang.invoke.") || target.contains(".linkTo")));
    }

    private Set<String> targetsOf(Frame caller) {
        return targets.getOrDefault(site(caller), Set.of());
    }

    private static String site(Frame frame) {
        return frame.name() + "@" + frame.bytecodeIndex();
    }

    private static String lastPart(String name) {
        return name.substring(name.lastIndexOf('.') + 1);
    }

    private synchronized void list(Samples samples, Path... jars) throws Exception {
        List<String> classes = samples.list().stream().flatMap(sample -> sample.stack().frames().stream())
                .filter(Frame::isJava).map(frame -> frame.owner().getName()).distinct()
                .filter(name -> !listed.contains(name) && !GENERATED.matcher(name).find()).toList();
        if (classes.isEmpty()) return;
        StringBuilder classPath = new StringBuilder(Project.PROGRAMS.toString());
        for (Path jar : jars) classPath.append(':').append(jar);
        List<Object> command = new ArrayList<>(List.of(jdk.program("javap"), "-J-XX:TieredStopAtLevel=1",
                "-J-XX:+UseSerialGC", "-c", "-p", "-cp", classPath));
        command.addAll(classes);
        targets.putAll(parse(Child.run(command.toArray()).succeeded().out()));
        listed.addAll(classes);
    }

    private static Map<String, Set<String>> parse(String listing) {
        Map<String, Set<String>> calls = new HashMap<>();
        String type = "";
        String method = "";
        for (String line : listing.lines().toList()) {
            Matcher match = CLASS.matcher(line);
            if (match.lookingAt()) {
                type = match.group(1);
            } else if (match.usePattern(METHOD).lookingAt()) {
                method = match.group(1) == null ? "<clinit>" : match.group(1).equals(type) ? "<init>" : match.group(1);
            } else if (match.usePattern(CALL).lookingAt()) {
                String target = match.group(2) == null ? DYNAMIC : match.group(2).replace("\"", "");
                for (String index : List.of(match.group(1), UNKNOWN_INDEX)) {
                    calls.computeIfAbsent(type + "." + method + "@" + index, site -> new HashSet<>()).add(target);
                }
            }
        }
        return calls;
    }
}
