import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/** Calls linked.c through the FFM API, and is called back. Ends with a call that blocks. */
@SuppressWarnings("restricted")
public final class Linked {
    static {
        System.loadLibrary("linked");
    }

    static final FunctionDescriptor LONG_TO_LONG = FunctionDescriptor.of(JAVA_LONG, JAVA_LONG);
    static final MethodHandle BURN = link("linked_burn", LONG_TO_LONG);
    static final MethodHandle CRITICAL_BURN = link("linked_burn", LONG_TO_LONG, Linker.Option.critical(false));
    static final MethodHandle CALL_BACK =
            link("linked_call_back", FunctionDescriptor.of(JAVA_LONG, ADDRESS, JAVA_LONG));
    static final MethodHandle BLOCK = link("linked_block", FunctionDescriptor.ofVoid(JAVA_INT));
    static MemorySegment upcall;
    static long sink;

    static MethodHandle link(String name, FunctionDescriptor type, Linker.Option... options) {
        return Linker.nativeLinker().downcallHandle(SymbolLookup.loaderLookup().find(name).get(), type, options);
    }

    static long down(long rounds) throws Throwable { return (long) BURN.invokeExact(rounds); }

    static long critical(long rounds) throws Throwable { return (long) CRITICAL_BURN.invokeExact(rounds); }

    static long calledBack(long rounds) {
        try {
            return down(rounds) + Split.mix(rounds, 10);
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    static long roundTrip(long rounds) throws Throwable { return (long) CALL_BACK.invokeExact(upcall, rounds); }

    static void block() throws Throwable { BLOCK.invokeExact(300); }

    /** One long call of each kind puts samples into C, and many short ones into the stubs. */
    static void step() {
        try {
            long rounds = 200_000;
            for (long end = System.nanoTime() + 2_000_000; System.nanoTime() < end; rounds = 1) {
                sink += down(rounds) + critical(rounds) + roundTrip(rounds);
            }
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] args) throws Throwable {
        MethodHandle target =
                MethodHandles.lookup().findStatic(Linked.class, "calledBack", LONG_TO_LONG.toMethodType());
        upcall = Linker.nativeLinker().upcallStub(target, LONG_TO_LONG, Arena.global());
        Work.repeat(args, Linked::step);
        block();
    }
}
