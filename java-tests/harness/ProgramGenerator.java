package harness;

import harness.GeneratedProgram.Call;
import harness.GeneratedProgram.Method;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;

/**
 * Writes a random Java program whose call tree and shares of time are known without a profiler.
 *
 * <p>The program has several tasks, which programs/OracleDriver times. Each task is a tree of methods that pass one
 * value along. All methods of a task repeat the same arithmetic, and each round needs the result of the last. So the
 * processor cannot overlap rounds, and a method's share of its task is its share of the rounds, inlined or not. Every
 * call is on a line of its own.
 */
public final class ProgramGenerator {
    private static final String MIX = "x = (x ^ (x >>> 29)) * 0xbf58476d1ce4e5b9L + 1;";
    private static final String INT_LOOP = "for (int i = 0; i < %d; i++) ";
    private static final String MORE_ARGUMENTS = ", x, 2, x, 4, x, 6, 7.0, x";
    private static final String MORE_PARAMETERS = ", long a, int b, long c, int d, long f, int g, double h, long k";
    private static final Pattern NOTHING = Pattern.compile("");
    private static final Pattern LAMBDA_CLASS = Pattern.compile("\\w+\\$\\$Lambda[^;]*;");
    private static final Pattern LAMBDA_BODY = Pattern.compile(LAMBDA_CLASS + "\\w+\\.lambda\\$static\\$\\d+;");
    private static final Pattern HANDLE_FORMS = Pattern.compile("(java\\.lang\\.invoke\\.[^;]*;)+");
    private static final Pattern REFLECTION_FRAMES = Pattern.compile("java\\.lang\\.reflect\\.Method\\.invoke;(.*;)+");
    private static final Pattern C_FRAMES =
            Pattern.compile("Native\\.upcall;Java_Native_upcall;call_back;((?!\\w+\\.\\w+;)[^;]*;)+");

    /** The ways to make a call. Those after SHARED cost too much to be neglected beside a short loop. */
    private enum Kind {
        STATIC, MANY_ARGUMENTS, VIRTUAL, INTERFACE, LAMBDA, METHOD_REFERENCE, CONSTANT_HANDLE, RECURSION,
        MUTUAL_RECURSION, SHARED, SYNCHRONIZED, VARIABLE_HANDLE, REFLECTION, EXCEPTION, JNI
    }

    /** What the methods of a task compute, for how many rounds, and the last Kind of call that they may make. */
    private enum Task {
        LOOPS(INT_LOOP + MIX, 150, 900, Kind.SHARED),
        LOOPS_WITH_LOADS("for (long i = 0; i < %d; i++) x = TABLE[(int) x & 255] + (x >>> 1);", 150, 900, Kind.SHARED),
        STRAIGHT_CODE(MIX, 6, 18, Kind.STATIC),
        LONG_LOOPS(INT_LOOP + MIX, 20_000, 60_000, Kind.JNI),
        IN_C("x += Native.burn(%d);", 20_000, 60_000, Kind.JNI),
        // These consist mostly of calls, so that samples fall where frames are built and removed. Their methods have no
        // rounds, and no known shares.
        QUICK_CALLS(MIX, 0, 0, Kind.SHARED),
        SLOW_CALLS("KEPT[(int) x & 255] = new long[40]; " + MIX, 0, 0, Kind.JNI);

        private final String work;
        private final int fewestRounds;
        private final int mostRounds;
        private final Kind lastKind;

        Task(String work, int fewestRounds, int mostRounds, Kind lastKind) {
            this.work = work;
            this.fewestRounds = fewestRounds;
            this.mostRounds = mostRounds;
            this.lastKind = lastKind;
        }
    }

    /** One line of a method, and the methods that it calls. */
    private record Statement(String text, Pattern between, List<Method> callees) {
        Statement(String text, Pattern between, Method callee) {
            this(text, between, List.of(callee));
        }
    }

    private final Random random;
    private final String mainClass;
    private final List<String> lines = new ArrayList<>();
    /** The present task's methods that another caller may call too, and the kinds of call that it has yet to use. */
    private final List<Method> shareable = new ArrayList<>();
    private final Deque<Kind> unusedKinds = new ArrayDeque<>();
    private Task task;
    private int names;

    private ProgramGenerator(int seed) {
        random = new Random(seed * 0x9e3779b97f4a7c15L);
        mainClass = "Oracle" + seed;
    }

    public static GeneratedProgram generate(int seed) {
        return new ProgramGenerator(seed).program();
    }

    private GeneratedProgram program() {
        emit("""
                import java.lang.invoke.*;
                import java.util.function.LongUnaryOperator;
                public final class MAIN implements OracleDriver.Tasks {
                static final long[] TABLE = new java.util.Random(1).longs(256).toArray();
                static final Object[] KEPT = new Object[256];
                static final MAIN INSTANCE = new MAIN();
                static long carried;
                static abstract class Base { abstract long m(long x); }
                interface Face { long m(long x); }
                static final class Thrown extends RuntimeException {
                    Thrown(boolean hasTrace) { super(null, null, false, hasTrace); }
                }
                static java.lang.reflect.Method find(String name) {
                    try { return MAIN.class.getDeclaredMethod(name, long.class); }
                    catch (Exception e) { throw new Error(e); }
                }
                static MethodHandle handle(String name) {
                    try { return MethodHandles.lookup().unreflect(find(name)); }
                    catch (Exception e) { throw new Error(e); }
                }""".replace("MAIN", mainClass));
        List<Statement> cases = new ArrayList<>();
        StringBuilder turnNanos = new StringBuilder();
        for (Task each : Task.values()) {
            cases.add(new Statement("if (task == %d) x = task%<d(x, repeats);".formatted(cases.size()), NOTHING,
                    task(each)));
            turnNanos.append(", ").append(between(300_000, each.mostRounds == 0 ? 3_000_000 : 1_500_000));
        }
        Method root = method("run", "public long run(int task, long x, long repeats)", 0, cases, "return x;");
        emit("public static void main(String[] args) throws Exception {");
        emit("new OracleDriver(args, INSTANCE" + turnNanos + ").runUntilDone();\n}\n}");
        return new GeneratedProgram(mainClass, String.join("\n", lines) + "\n", root);
    }

    private Method task(Task next) {
        task = next;
        shareable.clear();
        unusedKinds.clear();
        Method top = staticMethod(task.mostRounds == 0 ? 18 : between(4, 7));
        String name = "task" + task.ordinal();
        Statement loop = new Statement("while (repeats-- > 0) x = " + simpleName(top) + "(x);", NOTHING, top);
        return method(name, "static long " + name + "(long x, long repeats)", 0, List.of(loop), "return x;");
    }

    /** Here and below, `calls` is the number of calling statements in the method and all that it calls. */
    private Method staticMethod(int calls) {
        String name = newName("m");
        Method method = method(name, "static long " + name + "(long x)", body(calls), "return x;");
        if (method.size() <= 4) shareable.add(method);
        return method;
    }

    private record Body(int rounds, List<Statement> statements) { }

    private Body body(int calls) {
        List<Statement> statements = new ArrayList<>();
        for (int left = calls; left > 0;) {
            int below = random.nextInt(left);
            statements.add(call(below));
            left -= below + 1;
        }
        if (calls > 0 && random.nextBoolean()) return new Body(0, statements);
        int rounds = between(task.fewestRounds, task.mostRounds);
        statements.add(random.nextInt(statements.size() + 1), work(rounds));
        return new Body(rounds, statements);
    }

    private Statement work(int rounds) {
        String text = task == Task.STRAIGHT_CODE ? task.work.repeat(rounds) : task.work.formatted(rounds);
        return new Statement(text, NOTHING, List.of());
    }

    /** Goes through all the kinds that the task allows before it repeats one. */
    private Kind nextKind() {
        if (unusedKinds.isEmpty()) {
            List<Kind> kinds = new ArrayList<>(List.of(Kind.values()).subList(0, task.lastKind.ordinal() + 1));
            Collections.shuffle(kinds, random);
            unusedKinds.addAll(kinds);
        }
        return unusedKinds.pop();
    }

    private Statement call(int calls) {
        Kind kind = nextKind();
        String name = newName("m");
        return switch (kind) {
            case STATIC -> direct(staticMethod(calls));
            case SHARED -> {
                Method fresh = staticMethod(calls);
                Method again = shareable.isEmpty() ? fresh : shareable.get(random.nextInt(shareable.size()));
                yield direct(method(name, "static long " + name + "(long x)", 0, List.of(direct(fresh), direct(again)),
                        "return x;"));
            }
            case MANY_ARGUMENTS -> new Statement("x = " + name + "(x" + MORE_ARGUMENTS + ");", NOTHING,
                    method(name, "static long " + name + "(long x" + MORE_PARAMETERS + ")", body(calls), "return x;"));
            case SYNCHRONIZED -> new Statement("x = INSTANCE." + name + "(x);", NOTHING,
                    method(name, "synchronized long " + name + "(long x)", body(calls), "return x;"));
            case VIRTUAL -> dispatch("extends", "Base", calls);
            case INTERFACE -> dispatch("implements", "Face", calls);
            case LAMBDA -> throughField("static final LongUnaryOperator %s = x -> %s(x);", "x = %s.applyAsLong(x);",
                    LAMBDA_BODY, calls);
            case METHOD_REFERENCE -> throughField("static LongUnaryOperator %s = " + mainClass + "::%s;",
                    "x = %s.applyAsLong(x);", LAMBDA_CLASS, calls);
            case CONSTANT_HANDLE, VARIABLE_HANDLE -> throughField(
                    (kind == Kind.CONSTANT_HANDLE ? "final " : "") + "static MethodHandle %s = handle(\"%s\");",
                    "try { x = (long) %s.invokeExact(x); } catch (Throwable e) { throw new Error(e); }",
                    HANDLE_FORMS, calls);
            case REFLECTION -> throughField("static final java.lang.reflect.Method %s = find(\"%s\");",
                    "try { x = (Long) %s.invoke(null, x); } catch (Exception e) { throw new Error(e); }",
                    REFLECTION_FRAMES, calls);
            case RECURSION, MUTUAL_RECURSION -> recursion(name, kind == Kind.MUTUAL_RECURSION, calls);
            case EXCEPTION -> exception(name, calls);
            case JNI -> upcall(calls);
        };
    }

    private Statement direct(Method callee) {
        return new Statement("x = " + simpleName(callee) + "(x);", NOTHING, callee);
    }

    private Statement throughField(String declaration, String use, Pattern between, int calls) {
        Method callee = staticMethod(calls);
        String field = newName("f");
        emit(declaration.formatted(field, simpleName(callee)));
        return new Statement(use.formatted(field), between, callee);
    }

    /** C2 inlines the methods of one or two receivers, and calls three through a table. */
    private Statement dispatch(String relation, String type, int calls) {
        List<Method> callees = new ArrayList<>();
        StringBuilder receivers = new StringBuilder();
        for (int left = between(1, 3); left > 0; left--) {
            String receiver = newName("C");
            callees.add(methodOfNewClass(receiver, relation + " " + type, "m", "public long m(long x)",
                    body(left == 1 ? calls : 0), "return x;"));
            receivers.append("new ").append(receiver).append("(), ");
        }
        String field = newName("f");
        emit("static final " + type + "[] " + field + " = {" + receivers + "};");
        return new Statement("for (" + type + " each : " + field + ") x = each.m(x);", NOTHING, callees);
    }

    private Statement upcall(int calls) {
        String type = newName("C");
        Method callee = staticMethod(calls);
        Statement inner = new Statement("carried = " + simpleName(callee) + "(carried);", NOTHING, callee);
        Method run = methodOfNewClass(type, "implements Runnable", "run", "public void run()",
                new Body(0, List.of(inner)), "");
        return new Statement("carried = x; Native.upcall(new " + type + "()); x = carried;", C_FRAMES, run);
    }

    /** The exception passes through a frame with a `finally`. */
    private Statement exception(String name, int calls) {
        String throwerName = newName("m");
        Method thrower = method(throwerName, "static void " + throwerName + "(long x)", body(calls),
                "carried = x; throw new Thrown(" + random.nextBoolean() + ");");
        Statement passing = new Statement("try { " + throwerName + "(x); } finally { carried++; }", NOTHING, thrower);
        return new Statement("try { " + name + "(x); } catch (Thrown e) { x = carried; }", NOTHING,
                method(name, "static void " + name + "(long x)", 0, List.of(passing), ""));
    }

    /** Only the deepest level calls out of the recursion, so a stack with a level too many or too few is impossible. */
    private Statement recursion(String name, boolean isMutual, int calls) {
        Method bottom = staticMethod(calls);
        String partner = newName("m");
        int rounds = between(task.fewestRounds, task.mostRounds) / 2;
        int partnerLine = !isMutual ? 0 : emit("static long %s(long x, int depth%s) { return %s(x, depth) + 1; }"
                .formatted(partner, MORE_PARAMETERS, name));
        emit("static long " + name + "(long x, int depth) {\n" + work(rounds).text());
        int bottomLine = emit("if (depth == 0) return " + simpleName(bottom) + "(x);");
        int deeperLine = emit("return " + (isMutual ? partner : name) + "(x, depth - 1"
                + (isMutual ? MORE_ARGUMENTS : "") + ") + 1; }");

        int depth = between(1, task.mostRounds == 0 ? 9 : 3);
        Method level = caller(name, rounds, bottomLine, bottom);
        for (int i = 0; i < depth; i++) {
            level = caller(name, rounds, deeperLine, isMutual ? caller(partner, 0, partnerLine, level) : level);
        }
        return new Statement("x = " + name + "(x, " + depth + ");", NOTHING, level);
    }

    private Method caller(String name, int rounds, int line, Method callee) {
        return new Method(mainClass + "." + name, rounds, List.of(new Call(line, NOTHING, callee)));
    }

    private Method methodOfNewClass(String type, String parent, String name, String head, Body body, String end) {
        emit("static final class " + type + " " + parent + " {");
        Method method = method(name, head, body, end);
        emit("}");
        return new Method(mainClass + "$" + type + "." + name, method.rounds(), method.calls());
    }

    private Method method(String name, String head, Body body, String end) {
        return method(name, head, body.rounds(), body.statements(), end);
    }

    private Method method(String name, String head, int rounds, List<Statement> statements, String end) {
        List<Call> calls = new ArrayList<>();
        emit(head + " {");
        for (Statement statement : statements) {
            int line = emit("    " + statement.text());
            statement.callees().forEach(callee -> calls.add(new Call(line, statement.between(), callee)));
        }
        emit("    " + end + "\n}");
        return new Method(mainClass + "." + name, rounds, calls);
    }

    /** Adds lines to the source, and returns the number of the last. */
    private int emit(String text) {
        lines.addAll(text.lines().toList());
        return lines.size();
    }

    private String newName(String prefix) {
        return prefix + names++;
    }

    private static String simpleName(Method method) {
        return method.name().substring(method.name().lastIndexOf('.') + 1);
    }

    private int between(int least, int most) {
        return random.nextInt(least, most + 1);
    }
}
