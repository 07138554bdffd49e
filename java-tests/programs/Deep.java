/** Works under args[0] frames of descend(). */
public final class Deep {
    static void descend(int frames) {
        if (frames > 1) {
            descend(frames - 1);
        } else {
            Burn.java(300);
        }
    }

    public static void main(String[] args) {
        descend(Integer.parseInt(args[0]));
    }
}
