import java.util.function.IntUnaryOperator;

/** Fixed work in methods of awkward shapes, with the true counts of their entries and back-edges. */
public final class ControlFlow {
    /**
     * For one run(): "method entries back-edges". No name is overloaded. As javac lays loops out, each pass that
     * goes on to test the condition of a for or while jumps back once, and a do jumps back for all but its last pass.
     */
    static final String[] EXPECTED = {
        "ControlFlow.run 1 0",
        "ControlFlow.constructors 1 3",
        "ControlFlow$Base.<init> 6 12", // Each Derived makes a second Base. They loop 1, 1, 2, 2, 3 and 3 times.
        "ControlFlow$Derived.<init> 3 6",
        "ControlFlow.doWhile 2 9", // Ten passes, and then one.
        "ControlFlow.loopAtZero 2 7",
        "ControlFlow.sharedHead 1 15", // The do makes 14 passes, then one and one; the while makes three: 13 + 2.
        "ControlFlow.nested 1 24", // 4 + 4 * 5.
        "ControlFlow.labelled 1 14", // Rows 0 to 3 end early, after 0 + 1 + 2 + 3 columns; row 4 leaves after 4.
        "ControlFlow.denseSwitch 1 12",
        "ControlFlow.sparseSwitch 1 10",
        "ControlFlow.stringSwitch 1 4",
        "ControlFlow.tryFinally 1 18", // Six passes, each with two in its finally.
        "ControlFlow.fail 11 0",
        "ControlFlow.retry 1 4",
        "ControlFlow.lockInLoop 1 32", // 8 + 8 * 3.
        "ControlFlow.loopInLock 1 9",
        "ControlFlow.lockedMethod 1 5",
        "ControlFlow.lambdas 1 4",
        "ControlFlow.lambda$lambdas$0 4 6", // 0 + 1 + 2 + 3.
        "ControlFlow.recursive 15 0",
        "ControlFlow$Stepper.steps 1 3",
        "ControlFlow$Walker.<init> 1 0",
        "ControlFlow$Walker.step 3 0",
        "ControlFlow.wideLocals 1 6",
        "ControlFlow.outgrown 1 7", // Of four passes, two run the inner loop, which makes two: 3 + 2 * 2.
        "ControlFlow.giant 1 9", // 3 + 3 * 2.
        "ControlFlow.empty 1 0",
    };

    /** The checksum of the last run(). */
    static long checksum;

    private static final Object LOCK = new Object();

    private ControlFlow() {
    }

    public static void main(String[] args) {
        run();
        System.out.println("checksum " + checksum);
    }

    static void run() {
        long sum = constructors();
        sum = sum * 31 + doWhile(10) + doWhile(0) + loopAtZero(7) + loopAtZero(0) + sharedHead(14, 2);
        sum = sum * 31 + nested() + labelled();
        sum = sum * 31 + denseSwitch() + sparseSwitch() + stringSwitch();
        sum = sum * 31 + tryFinally() + retry(0);
        sum = sum * 31 + lockInLoop() + loopInLock(9) + lockedMethod();
        sum = sum * 31 + lambdas(5) + recursive(3) + new Walker().steps(3) + wideLocals(1L << 40, 0.5);
        sum = sum * 31 + outgrown("shapes", new long[] {3}, 2.0) + giant();
        empty();
        checksum = sum;
    }

    static class Base {
        int total;

        Base(int count, Base other) {
            for (int i = 0; i < count; i++) {
                total += other == null ? i : other.total;
            }
        }
    }

    static final class Derived extends Base {
        /** Branches while both this and another object are uninitialized. */
        Derived(int count) {
            super(count, new Base(count > 0 ? count : -count, null));
            while (count-- > 0) {
                total += 7;
            }
        }
    }

    /** The loop's first instruction is a `new`, to which the frames of the conditional refer. */
    static int constructors() {
        int sum = 0;
        int i = 0;
        while (true) {
            Base made = new Derived(i < 3 ? i + 1 : 0);
            sum += made.total;
            if (++i == 3) {
                break;
            }
        }
        for (int j = 0; j < 1; j++) {
            sum++;
        }
        return sum;
    }

    static int doWhile(int passes) {
        int sum = 0;
        do {
            sum += passes;
        } while (--passes > 0);
        return sum;
    }

    static int loopAtZero(int left) {
        while (left > 0) {
            left--;
        }
        return left;
    }

    /** Three branches lead back to offset 0. */
    static int sharedHead(int inner, int outer) {
        while (true) {
            do {
                inner--;
            } while (inner > 0);
            if (outer-- == 2) {
                continue;
            }
            if (outer < 0) {
                return inner;
            }
        }
    }

    static int nested() {
        int sum = 0;
        for (int row = 0; row < 4; row++) {
            for (int column = 0; column < 5; column++) {
                sum += row * column;
            }
        }
        return sum;
    }

    static int labelled() {
        int sum = 0;
        rows:
        for (int row = 0; row < 9; row++) {
            for (int column = 0; column < 9; column++) {
                if (column == 4) {
                    break rows;
                }
                if (column == row) {
                    continue rows;
                }
                sum += column;
            }
        }
        return sum;
    }

    static int denseSwitch() {
        int sum = 0;
        int i = 0;
        while (i < 12) {
            switch (i++ % 4) {
                case 0:
                    continue;
                case 1:
                    sum += 3;
                    break;
                case 2:
                    sum *= 2;
                    break;
                default:
                    sum--;
            }
        }
        return sum;
    }

    static int sparseSwitch() {
        int sum = 0;
        for (int key = 1; key < 1000; key *= 2) {
            switch (key) {
                case 1:
                    sum += 5;
                    break;
                case 64:
                    continue;
                case 512:
                    sum *= 3;
                    break;
                default:
                    sum++;
            }
        }
        return sum;
    }

    static int stringSwitch() {
        int sum = 0;
        // The first two have the same hash code.
        for (String word : new String[] {"Aa", "BB", "other", "Aa"}) {
            switch (word) {
                case "Aa":
                    sum += 1;
                    break;
                case "BB":
                    sum += 10;
                    break;
                default:
                    sum += 100;
            }
        }
        return sum;
    }

    static void fail(boolean really) {
        if (really) {
            throw new IllegalStateException();
        }
    }

    static int tryFinally() {
        int sum = 0;
        for (int i = 0; i < 6; i++) {
            int left = 2;
            try {
                try {
                    fail(i % 3 == 0);
                    if (i % 3 == 1) {
                        continue;
                    }
                    sum += 100;
                } finally {
                    while (left > 0) {
                        sum += left--;
                    }
                }
            } catch (IllegalStateException expected) {
                sum += 1000;
            }
        }
        return sum;
    }

    /** The loop and the range of its handler both start at offset 0. */
    static int retry(int tries) {
        while (true) {
            try {
                fail(tries < 4);
                return tries;
            } catch (IllegalStateException expected) {
                tries++;
            }
        }
    }

    static int lockInLoop() {
        int sum = 0;
        for (int i = 0; i < 8; i++) {
            synchronized (LOCK) {
                for (int j = 0; j < 3; j++) {
                    sum += i ^ j;
                }
                if (i % 2 == 0) {
                    continue;
                }
                sum++;
            }
        }
        return sum;
    }

    /** The loop starts right after monitorenter. */
    static int loopInLock(int left) {
        int sum = 0;
        synchronized (LOCK) {
            while (left > 0) {
                sum += left--;
            }
        }
        return sum;
    }

    static synchronized int lockedMethod() {
        int sum = 0;
        for (int i = 0; i < 5; i++) {
            sum += i;
        }
        return sum;
    }

    static int lambdas(int factor) {
        IntUnaryOperator triangle = count -> {
            int total = 0;
            for (int i = 0; i < count; i++) {
                total += factor;
            }
            return total;
        };
        int sum = 0;
        for (int i = 0; i < 4; i++) {
            sum += triangle.applyAsInt(i);
        }
        return sum;
    }

    static int recursive(int depth) {
        return depth == 0 ? 1 : recursive(depth - 1) + recursive(depth - 1);
    }

    interface Stepper {
        int step();

        default int steps(int count) {
            int sum = 0;
            while (count-- > 0) {
                sum += step();
            }
            return sum;
        }
    }

    static final class Walker implements Stepper {
        @Override
        public int step() {
            return 2;
        }
    }

    /** Locals of two slots each, and an increment that needs the `wide` prefix. */
    static long wideLocals(long sum, double scale) {
        for (int i = 0; i < 6000; i += 1000) {
            long part = (long) (i * scale);
            sum += part;
        }
        return sum;
    }

    /**
     * javac writes each finally twice, so this holds 512 copies of the inner loop, of which one runs. It is under
     * 32 KB and has short jumps, until counting makes both the if and the do outgrow them.
     */
    static int outgrown(String name, long[] values, double scale) {
        int sum = name.length();
        int pass = 0;
        do {
            if (pass % 2 == 0) {
                try { sum++; } finally {
                try { sum++; } finally {
                try { sum++; } finally {
                try { sum++; } finally {
                try { sum++; } finally {
                try { sum++; } finally {
                try { sum++; } finally {
                try { sum++; } finally {
                try { sum++; } finally {
                    for (int i = 0; i < 2; i++) {
                        sum += (int) (values[0] * scale) + i * name.length() - pass * 3;
                    }
                } } } } } } } } }
            }
        } while (++pass < 4);
        return sum;
    }

    /** With 1,024 copies the loop is over 32 KB from the start, so javac makes every jump wide. */
    static int giant() {
        int sum = 0;
        for (int pass = 0; pass < 3; pass++) {
            try { sum++; } finally {
            try { sum++; } finally {
            try { sum++; } finally {
            try { sum++; } finally {
            try { sum++; } finally {
            try { sum++; } finally {
            try { sum++; } finally {
            try { sum++; } finally {
            try { sum++; } finally {
            try { sum++; } finally {
                for (int i = 0; i < 2; i++) {
                    sum += i;
                }
            } } } } } } } } } }
        }
        return sum;
    }

    static void empty() {
    }
}
