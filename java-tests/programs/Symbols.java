/** Works in C++, in the build of symbols.cpp that args[0] names. */
public final class Symbols {
    static native long total(long rounds);

    public static void main(String[] args) {
        System.loadLibrary(args[0]);
        Burn.repeat(300, () -> total(1_000_000));
    }
}
