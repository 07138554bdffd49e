/** One thread that does two tasks, each under a name of its own, as pools do. */
public final class Renaming {
    static void firstTask() { Burn.java(500); }

    static void secondTask() { Burn.java(500); }

    public static void main(String[] args) {
        new Thread(() -> {
            firstTask();
            Thread.currentThread().setName("a second name, longer than the kernel keeps");
            secondTask();
        }, "first name").start();
    }
}
