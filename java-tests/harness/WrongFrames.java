package harness;

/**
 * Recognises frames with a wrong name in the stacks of programs/Hazards, where each caller has only one possible kind
 * of callee.
 */
public final class WrongFrames {
    private WrongFrames() { }

    public static boolean areIn(Stack stack) {
        return stack.holds("Hazards.loadEven") && hasPlugin(stack, "odd")
                || stack.holds("Hazards.loadOdd") && hasPlugin(stack, "even")
                || stack.holds("Hazards.hostEven") && hasGuest(stack, "[13579]")
                || stack.holds("Hazards.hostOdd") && hasGuest(stack, "[02468]");
    }

    private static boolean hasPlugin(Stack stack, String name) {
        return stack.frames().stream().anyMatch(frame -> frame.name().equals(name + "_work")
                || frame.owner() != null && frame.owner().getName().contains("libplugin_" + name));
    }

    public static boolean hasGuest(Stack stack, String lastDigit) {
        return stack.names().stream().anyMatch(name -> name.startsWith("Hazards$Guest")
                && name.matches(".*" + lastDigit + "\\.accept"));
    }
}
