package clinic;

import harness.Cgroup;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * An ailing program, its load, and what a report must say of it.
 *
 * @param program its package below com.example, whose main class is PROGRAMApplication
 * @param culprit the method at fault as Class.method, or else the resource
 * @param symptom if not null, what the first report must name, with a command that names the culprit
 * @param load PATH=REQUESTS_PER_SECOND; the first path is the one that suffers
 * @param options the agent's options for `sampler record`; mostly none
 */
record Case(String name, String program, String culprit, String symptom, List<String> load, List<String> flags,
        List<String> twinFlags, String options) {
    private static final String HEAP = "-Xmx512m";
    private static final String SMALL_EDEN = HEAP + " -XX:+UseSerialGC -Xmn12m -XX:SurvivorRatio=1";
    /** C2 takes minutes over Spring and Hibernate, and a program must be warm in seconds. */
    private static final String C1 = "-XX:TieredStopAtLevel=1";
    /** Not for the JVM: the runner gives the program a control group with a quota of that many CPUs. */
    private static final String QUOTA = " -Dclinic.quota=";

    static final List<Case> ALL = List.of(
            of("regex", "contacts", "ContactValidator.isDeliverable", "/contacts/invalid=80 /contacts=60").with(C1),
            of("backend", "checkout", "TaxClient.rateFor", "/quote=40 /basket=80").with(C1),
            of("pool", "booking", "BookingService.confirm", "/bookings/confirm=42 /bookings=60").with(C1),
            of("monitor", "helpdesk", "TicketNumbers.next", "/tickets/open=150 /tickets=100"),
            of("lock", "arena", "Leaderboard.top", "/leaders=160 /award=300"),
            of("logging", "parcels", "ParcelTracker.arrive", "/arrival=150 /parcel=100"),
            of("exceptions", "sheets", "CellParser.parse", "/sheet/summary=100 /sheet/row=60").with(C1),
            of("allocation", "telemetry", "ReadingCodec.encode", "/feed=200 /sensor=100"),
            of("leak", "newsletter", "PreviewService.render", "/preview=100 /articles=60")
                    .with(C1 + " -Xmn32m").withSymptom("heap"),
            of("heap", "catalog", "heap", "/products=130 /product=100")
                    .withFlags("-XX:+UseSerialGC -Xmx96m", "-XX:+UseSerialGC -Xms384m -Xmx384m"),
            of("spin", "relay", "Outbox.forward", "/send=100 /mailbox=60"),
            of("queries", "orders", "OrderHistory.totals", "/orders=30 /order=40").with(C1),
            of("jni", "archive", "Checksum.crc32", "/document/verify=80 /document=100"),
            of("spike", "wiki", "SearchIndex.refresh", "/search=150 /edit=10"),
            of("event-loop", "gateway", "RegionResolver.resolve", "/route=80 /sites=150"),
            of("mapper", "webhooks", "EventReader.read", "/events/accept=150 /takings=30").with(C1),
            of("quadratic", "campaigns", "Audience.merge", "/reach=30 /segment=100"),
            of("deadlock", "wallets", "TransferService.transfer", "/pay=100 /balance=100"),
            of("late-thread", "loans", "RiskModel.covariance", "/offer=150 /rate=50").withFlags(SMALL_EDEN,
                    SMALL_EDEN + " -XX:+UseCountedLoopSafepoints -XX:LoopStripMiningIter=1000"),
            of("thread-dumps", "tracking", "Watchdog.check", "/position=100 /hanging=10"),
            of("stalls", "catalog", "stalled", "/products=130 /product=100")
                    .withFlags("-XX:+UseZGC -Xmx176m -XX:ZAllocationSpikeTolerance=0.01", "-XX:+UseZGC -Xms1g -Xmx1g"),
            of("class-init", "invoices", "TaxTable", "/total=1 /invoice=100"),
            of("deoptimization", "atlas", "Heights.at", "/shade=150 /height=50").with("-XX:-OmitStackTraceInFastThrow"),
            of("virtual-backend", "shipping", "DutyClient.dutyFor", "/quote=60 /scan=100"),
            of("pinning", "couriers", "Courier.moveTo", "/move=60 /district=100")
                    .with("-Djdk.virtualThreadScheduler.parallelism=2"),
            of("lock-chain", "currency", "RateImport.download", "/price=200 /quoted=60"),
            of("quota", "vault", "quota", "/login=80 /hint=60").withFlags(HEAP + QUOTA + "0.1", HEAP + QUOTA + "1.5"),
            of("pipe", "speller", "Dictionary.knows", "/check=30 /sample=60"),
            of("peer", "checkout", "127.0.0.1", "/quote=40 /basket=80").with(C1).withOptions("targets=on"),
            of("system-gc", "payroll", "CsvExporter.export", "/export=3 /payslip=200"),
            of("tail", "pricing", "PriceService.askForRate", "/price=100 /net=60")
                    .withOptions("latency=com.example.pricing.PriceService.quote,slow=20ms"));

    private static Case of(String name, String program, String culprit, String load) {
        return new Case(name, program, culprit, null, words(load + " /account=40 /status=2"), words(HEAP),
                words(HEAP), "");
    }

    private Case with(String more) {
        return withFlags(HEAP + " " + more, HEAP + " " + more);
    }

    private Case withFlags(String ailing, String twin) {
        return new Case(name, program, culprit, symptom, load, words(ailing), words(twin), options);
    }

    private Case withSymptom(String word) {
        return new Case(name, program, culprit, word, load, flags, twinFlags, options);
    }

    private Case withOptions(String text) {
        return new Case(name, program, culprit, symptom, load, flags, twinFlags, text);
    }

    /** Whether that release of Java has the ailment. From 24 on, a monitor does not pin a virtual thread. */
    boolean ailsOn(int release) {
        return name.equals("pinning") ? release >= 21 && release < 24 : release >= 21 || !name.startsWith("virtual-");
    }

    Optional<Double> quota(boolean twin) {
        return (twin ? twinFlags : flags).stream().filter(flag -> flag.startsWith(QUOTA.strip()))
                .map(flag -> Double.valueOf(flag.substring(QUOTA.strip().length()))).findFirst();
    }

    /** Why the case cannot run on this machine, if so. */
    Optional<String> obstacle() {
        try {
            if (quota(false).isPresent()) Cgroup.create().close();
            return Optional.empty();
        } catch (IOException e) {
            return Optional.of("no control group: " + e.getMessage());
        }
    }

    String mainClass() {
        return "com.example." + program + "." + Character.toUpperCase(program.charAt(0)) + program.substring(1)
                + "Application";
    }

    private static List<String> words(String text) {
        return List.of(text.split(" "));
    }
}
