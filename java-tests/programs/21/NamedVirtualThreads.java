/** Runs a virtual thread under each name in args, one after another. */
public final class NamedVirtualThreads {
    public static void main(String[] args) throws Exception {
        for (String name : args) {
            Thread.ofVirtual().name(name).start(() -> Burn.sink += Split.mix(1, 50_000_000)).join();
        }
    }
}
