/** Spends 300 ms in the copy of libinlined.so that args[0] names. */
public final class Inlined {
    static native long spin(long rounds);

    public static void main(String[] args) {
        System.load(args[0]);
        Burn.repeat(300, () -> Burn.sink += spin(1_000_000));
    }
}
