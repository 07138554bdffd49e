import java.util.concurrent.atomic.AtomicInteger;
import sampler.Sampler;

/** Has the agent change a class again and again while another agent redefines it. */
public final class RedefineRace {
    public static void main(String[] args) {
        AtomicInteger versions = new AtomicInteger();
        Hazards.start("redefine", () -> {
            for (;; versions.incrementAndGet()) Hazards.redefineChanging(2);
        });
        for (int i = 0; i < 100 || versions.get() < 100; i++) {
            Sampler.set("calls=Hazards$Changing.*,hot-check=" + (i % 2 == 0 ? "sync" : "async"));
        }
    }
}
