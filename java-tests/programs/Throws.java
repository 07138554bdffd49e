/** Throws and catches one exception for args[0] seconds, so that nearly all the time goes to finding handlers. */
public final class Throws {
    static final RuntimeException PROBLEM = new RuntimeException();
    static int count;

    static void thrower() { throw PROBLEM; }

    static void rethrower() {
        try {
            thrower();
        } finally {
            count++;
        }
    }

    static void catcher() {
        try {
            rethrower();
        } catch (RuntimeException e) {
            count++;
        }
    }

    public static void main(String[] args) throws Exception {
        Work.repeat(args, () -> {
            for (int i = 0; i < 200; i++) catcher();
        });
    }
}
