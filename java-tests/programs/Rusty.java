/** Works in Rust, in the build of rusty.rs at the path args[0]. */
public final class Rusty {
    static native long total(long rounds);

    public static void main(String[] args) {
        System.load(args[0]);
        Burn.repeat(300, () -> total(1_000_000));
    }
}
