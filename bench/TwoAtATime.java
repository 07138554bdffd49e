package bench;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/** Runs jobs two at a time. Only for figures that do not depend on the wall clock. */
final class TwoAtATime {
    private TwoAtATime() { }

    /** Passes the results on in the order of the jobs. */
    static <T> void run(List<Callable<T>> jobs, Consumer<T> results) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(Math.min(2, Runtime.getRuntime().availableProcessors()));
        try {
            for (Future<T> result : jobs.stream().map(pool::submit).toList()) {
                results.accept(result.get());
            }
        } finally {
            pool.shutdownNow();
        }
    }
}
