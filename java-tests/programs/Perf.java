/** Prints whether the kernel lets this process open a perf timer: see perf.c. */
public final class Perf {
    static native boolean isAllowed();

    public static void main(String[] args) {
        System.loadLibrary("perf");
        System.out.println("allowed=" + (isAllowed() ? 1 : 0));
    }
}
