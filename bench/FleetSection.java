package bench;

import harness.Child;
import harness.IngestServer;
import harness.Jdk;
import harness.Pprof;
import harness.Workload;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** What sampler push sends for one busy JVM, and so for a fleet of them. */
final class FleetSection implements Section {
    private static final int FLEET = 10_000;
    private static final int PERIOD_SECONDS = 10;

    @Override
    public String name() {
        return "fleet";
    }

    @Override
    public String title() {
        return "Pushing to Pyroscope";
    }

    @Override
    public void run(RunLength length) throws Exception {
        if (!Workload.H2.runsOn(Jdk.usual())) return;
        int seconds = PERIOD_SECONDS * length.count(6);
        try (Table table = new Table("H2 with one busy thread, after 20 s of CPU time to warm up, and `sampler push`"
                + " with its defaults for " + seconds + " s. Bytes are those of the requests' bodies.", "profile",
                "JVM's CPU, cores", "push's CPU, cores", "kB a request", "MB a JVM and hour",
                "10,000 JVMs, MB/s", "the same unpacked", "requests/s");
                IngestServer server = new IngestServer(number -> IngestServer.Reply.OK);
                Child jvm = Workload.H2.on(Jdk.usual(), 3600).start()) {
            jvm.await("the warm-up", () -> cpuSeconds(jvm) > length.seconds(20));
            double jvmCores;
            double pushCores;
            try (Child push = server.push(Map.of(), jvm.pid())) {
                push.await("pushing", () -> push.errors().contains("sampler: pushing"));
                long start = System.nanoTime();
                double jvmBefore = cpuSeconds(jvm);
                double pushBefore = cpuSeconds(push);
                push.await("the profiles", () -> server.requests().size() >= 2 * seconds / PERIOD_SECONDS);
                double elapsed = (System.nanoTime() - start) / 1e9;
                jvmCores = (cpuSeconds(jvm) - jvmBefore) / elapsed;
                pushCores = (cpuSeconds(push) - pushBefore) / elapsed;
            }
            for (String type : List.of("cpu", "wall", "")) {
                double count = 0;
                double packed = 0;
                double unpacked = 0;
                for (IngestServer.Request request : server.requests()) {
                    if (!Pprof.read(request.body()).type().startsWith(type)) continue;
                    count++;
                    packed += request.body().length;
                    unpacked += request.unpackedSize();
                }
                table.row(type.isEmpty() ? "both (the default)" : type, Table.format("%.2f", jvmCores),
                        type.isEmpty() ? Table.format("%.4f", pushCores) : Table.NONE,
                        Table.format("%.1f", packed / count / 1e3), Table.format("%.1f", packed / seconds * 3600 / 1e6),
                        Table.format("%.1f", FLEET * packed / seconds / 1e6),
                        Table.format("%.1f", FLEET * unpacked / seconds / 1e6),
                        Table.format("%.0f", FLEET * count / seconds));
            }
        }
    }

    private static double cpuSeconds(Child child) {
        return ProcessHandle.of(child.pid()).flatMap(process -> process.info().totalCpuDuration())
                .map(Duration::toNanos).orElse(0L) / 1e9;
    }
}
