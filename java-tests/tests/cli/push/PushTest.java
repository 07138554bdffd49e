package tests.cli.push;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tests.support.Checks.assertContains;

import harness.AttachTarget;
import harness.Child;
import harness.IngestServer;
import harness.IngestServer.Reply;
import harness.IngestServer.Request;
import harness.Jdk;
import harness.Jvm;
import harness.Outcome;
import harness.Pprof;
import harness.Project;
import harness.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** sampler push, against a server of our own whose requests pprof's reader decodes. */
class PushTest {
    private static final String CPU = "cpu/nanoseconds per cpu nanoseconds";
    private static final String WALL = "wall/nanoseconds per wall nanoseconds";
    private static final String ALLOC = "alloc_space/bytes per space bytes";
    private static final String LOCK = "contentions/count delay/nanoseconds per contentions count";
    private static final String SECRET = "made-up-secret";

    @Test
    void aFileArrivesWholeInPeriodsWithItsTagsAsLabels() throws Exception {
        try (IngestServer server = new IngestServer(number -> Reply.OK)) {
            push(server, Map.of(), tagged(), "--every", "250ms", "--label", "env=a b&c=%7B+#{", "--label",
                    " zone = eu , k8s.pod=p-1,", "--url", server.url() + "/behind/ingest/").succeeded();

            List<Pprof> profiles = taken(server);
            assertEquals(Set.of(CPU, WALL), profiles.stream().map(Pprof::type).collect(Collectors.toSet()));
            assertEquals(collapse(tagged(), "--unit", "ns"), stacks(profiles, CPU, entry -> true));
            assertEquals(collapse(tagged(), "--unit", "ns", "--view", "wall"), stacks(profiles, WALL, entry -> true));
            Map<String, Long> labelled = stacks(profiles, WALL,
                    entry -> entry.labels().equals(Map.of("tag", "pay, {now}=\u00fc", "span_id", "0000000000000abc")));
            assertEquals(collapse(tagged(), "--unit", "ns", "--view", "wall", "--trace", "10000000000000002"),
                    labelled);
            assertTrue(Tool.total(labelled, "Thread.sleep") > 0);

            long[] starts = profiles.stream().filter(one -> one.type().equals(WALL)).mapToLong(Pprof::millis).toArray();
            assertTrue(starts.length > 1 && (starts[1] - starts[0]) % 250 == 0 && starts[1] > starts[0]);
            Request first = server.requests().get(0);
            assertEquals("/behind/ingest", first.uri().getPath());
            assertEquals("shop{env=a b&c=%7B+#{,zone=eu,k8s.pod=p-1}", first.parameter("name"));
            assertEquals("pprof", first.parameter("format"));
            assertEquals(profiles.get(0).millis() / 1000, Long.parseLong(first.parameter("from")));
            assertTrue(Long.parseLong(first.parameter("until")) > Long.parseLong(first.parameter("from")));
            assertFalse(first.headers().containsKey("Authorization"));
        }
    }

    @Test
    void redatingMakesAFileEndNow() throws Exception {
        Path file = tagged();
        try (IngestServer server = new IngestServer(number -> Reply.OK)) {
            long before = System.currentTimeMillis();
            push(server, Map.of(), file, "--view", "wall", "--from", "+10ms", "--to", "+11ms", "--redate").succeeded();
            assertTrue(taken(server).get(0).millis() >= before - 2);
        }
    }

    @Test
    void whatIsOverPyroscopesLimitsIsSplitAndTrimmedAndKeepsItsWeight() throws Exception {
        Path settings = Files.writeString(Project.newFolder().resolve("events.jfc"),
                Stream.of("ObjectAllocationOutsideTLAB", "JavaMonitorEnter").map(event -> "<event name='jdk." + event
                        + "'><setting name='enabled'>true</setting><setting name='stackTrace'>true</setting></event>")
                        .collect(Collectors.joining("", "<configuration version='2.0'>", "</configuration>")));
        Path file = new Jvm(Jdk.host(), "PushInput", "sprawling").withApi()
                .flags("-XX:+UseSerialGC", "-XX:TLABSize=16k",
                "-XX:-ResizeTLAB", "-XX:TieredStopAtLevel=1", "-XX:FlightRecorderOptions=stackdepth=2048",
                "-XX:StartFlightRecording=filename=" + Jvm.FILE + ",settings=" + settings).run().succeeded().folder()
                .resolve(Jvm.FILE);
        try (IngestServer server = new IngestServer(number -> Reply.OK)) {
            push(server, Map.of(), file, "--every", "1h").succeeded();

            List<Pprof> profiles = taken(server);
            Map<String, Long> trimmed = new TreeMap<>();
            collapse(file, "--view", "alloc").forEach((stack, bytes) -> {
                List<String> frames = List.of(stack.split(";"));
                trimmed.merge(frames.size() <= 1000 ? stack : "[truncated];"
                        + String.join(";", frames.subList(frames.size() - 999, frames.size())), bytes, Long::sum);
            });
            assertTrue(trimmed.equals(stacks(profiles, ALLOC, entry -> true)));
            assertTrue(Tool.total(trimmed, "[truncated];PushInput.pad") > 0);
            assertEquals(collapse(file, "--view", "lock"), stacks(profiles, LOCK, entry -> true));
            assertEquals(16_000, profiles.stream().mapToInt(one -> one.entries().size()).max().orElseThrow());
            int largest = 0;
            for (Request request : server.requests()) largest = Math.max(largest, request.unpackedSize());
            assertEquals(1 << 20, largest, 20_000);
            // Pyroscope would keep only one of several profiles with the same type and time.
            assertEquals(profiles.size(), profiles.stream().map(one -> one.type() + one.millis()).distinct().count());
        }
    }

    @Test
    void aRecordingUnderWayIsFollowedThroughAnOutageUntilTheJvmEnds() throws Exception {
        List<Reply> outage = List.of(new Reply(429, "slow down", Map.of("Retry-After", "2")), Reply.OK,
                new Reply(503, "", Map.of()));
        try (IngestServer server = new IngestServer(number -> number < outage.size() ? outage.get(number) : Reply.OK);
                AttachTarget target = new AttachTarget(AttachTarget.on(Jdk.usual()).agent("start=off"))) {
            Path file = target.child().folder().resolve(Jvm.FILE);
            Tool.run("start", target.pid(), AttachTarget.OPTIONS + ",file=" + file).succeeded();
            try (Child push = begin(server, target, "--every", "500ms")) {
                target.work();
                push.await("the outage", () -> server.requests().size() >= outage.size());
                target.finish().succeeded();
                assertContains(push.finish().succeeded().err(), "the recording under way", "429 (slow down)",
                        "takes profiles again", "the JVM, has ended", "dropped 0");
            }

            List<Request> requests = server.requests();
            assertArrayEquals(requests.get(0).body(), requests.get(1).body());
            assertTrue(requests.get(1).nanoTime() - requests.get(0).nanoTime() >= 2e9);
            List<Pprof> profiles = taken(server);
            assertEquals(List.of(CPU), profiles.stream().map(Pprof::type).distinct().toList());
            assertEquals(collapse(file, "--unit", "ns", "--include", "AttachTarget.serve"),
                    stacks(profiles, CPU, entry -> entry.frames().contains("AttachTarget.serve")));
        }
    }

    @Test
    void sigtermSendsThePeriodSoFarAndEndsARecordingOfItsOwn() throws Exception {
        try (IngestServer server = new IngestServer(number -> Reply.OK); AttachTarget target =
                new AttachTarget(AttachTarget.on(Jdk.usual()));
                Child push = begin(server, target, "interval=4ms", "--every", "1h")) {
            target.work();
            assertEquals(List.of(), server.requests());
            assertContains(push.terminate().succeeded().err(), "a recording of its own", "sent 2 profiles");

            assertEquals("idle", target.state());
            List<Pprof> profiles = taken(server);
            assertEquals(AttachTarget.WORK_NANOS,
                    Tool.total(stacks(profiles, CPU, entry -> true), "AttachTarget.serve"),
                    0.25 * AttachTarget.WORK_NANOS);
            assertTrue(Tool.total(stacks(profiles, WALL, entry -> true), "FileInputStream.read") > 0);
        }
    }

    @Test
    void aFrozenJvmDoesNotHoldBackThePeriodSoFar() throws Exception {
        try (IngestServer server = new IngestServer(number -> Reply.OK); AttachTarget target =
                new AttachTarget(AttachTarget.on(Jdk.usual()));
                Child push = begin(server, target, AttachTarget.OPTIONS, "--every", "1h")) {
            target.work();
            AttachTarget.signal("STOP", target.pid());
            try {
                assertContains(push.terminate().succeeded().err(), "sent 2 profiles", "--every 1h: by default");
            } finally {
                AttachTarget.signal("CONT", target.pid());
            }
        }
    }

    @Test
    void samplesThatTheAgentDroppedAreReported() throws Exception {
        try (IngestServer server = new IngestServer(number -> Reply.OK); AttachTarget target =
                new AttachTarget(AttachTarget.on(Jdk.usual()));
                Child push = begin(server, target, "memory=8mb,flush=10ms,interval=1ms,wait=1ms", "--every", "1s")) {
            AttachTarget.signal("STOP", push.pid());
            try {
                push.await("a loss", () -> Tool.run("status", target.pid(), "--json").out()
                        .matches("(?s).*\"missedByReaders\": [1-9].*"));
            } finally {
                AttachTarget.signal("CONT", push.pid());
            }
            push.await("the warning", () -> push.errors().contains("samples that the agent dropped"));
        }
    }

    @Test
    void aViewThatIsNotRecordedIsPointedOut() throws Exception {
        try (IngestServer server = new IngestServer(number -> Reply.OK); AttachTarget target =
                new AttachTarget(AttachTarget.on(Jdk.usual()));
                Child push = begin(server, target, AttachTarget.OPTIONS, "--every", "100ms", "--view", "lock")) {
            push.await("the warning", () -> push.errors().contains("nothing to send so far"));

            assertContains(push.terminate().succeeded().err(), "has lock=off", "lock=1ms", "sent 0 profiles");
        }
    }

    @Test
    void whileTheServerHangsTheOldestProfilesAreDroppedWithAWarning() throws Exception {
        CountDownLatch release = new CountDownLatch(1);
        try (IngestServer server = new IngestServer(number -> release.await(5, TimeUnit.MINUTES) ? Reply.OK : null);
                AttachTarget target = new AttachTarget(AttachTarget.on(Jdk.usual()));
                Child push = begin(server, target, AttachTarget.OPTIONS, "--every", "100ms", "--backlog", "2kb",
                        "--view",
                        "wall")) {
            try {
                push.await("a loss", () -> push.errors().contains("the backlog of 2kb is full"));
                assertFalse(push.errors().contains("will try again"), "it waited for the request's timeout");
                target.work();
            } finally {
                release.countDown();
            }
            String err = push.terminate().succeeded().err();

            long told = err.lines().filter(line -> line.contains("warning: dropped"))
                    .mapToLong(line -> Long.parseLong(line.split(" ")[3])).sum();
            assertContains(err, "sent " + server.requests().size() + " profiles", "bytes), dropped " + told + "\n");
            List<Pprof> profiles = taken(server);
            assertTrue(profiles.get(1).millis() - profiles.get(0).millis() > 150, "the oldest went");
        }
    }

    @Test
    void theCertificateIsVerifiedAndCredentialsComeFromVariablesOrFiles() throws Exception {
        Path certificate = Project.newFolder().resolve("server.pem");
        Path password = Files.writeString(certificate.resolveSibling("password"), "\ufeff" + SECRET + "\r\n");
        Map<String, String> token = Map.of("SAMPLER_PUSH_TOKEN", SECRET);
        try (IngestServer server = IngestServer.secure(certificate)) {
            assertFails(1, push(server, token, tagged()), "certificate", "--ca-file");
            assertFails(1, push(server, token, tagged(), "--ca-file", certificate, "--url",
                    server.url().replace("127.0.0.1", "localhost")), "localhost", "--ca-file");
            assertEquals(List.of(), server.requests());

            push(server, token, tagged(), "--ca-file", certificate, "--view", "cpu", "--every", "1h").succeeded();
            push(server, Map.of("SAMPLER_PUSH_USER", "12", "SAMPLER_PUSH_PASSWORD_FILE", password.toString()), tagged(),
                    "--ca-file", certificate, "--view", "cpu", "--every", "1h", "--tenant", "team-a").succeeded();
            assertEquals(List.of("Bearer " + SECRET,
                    "Basic " + Base64.getEncoder().encodeToString(("12:" + SECRET).getBytes())),
                    server.requests().stream().map(request -> request.headers().getFirst("Authorization")).toList());
            assertEquals("team-a", server.requests().get(1).headers().getFirst("X-Scope-OrgID"));
        }
    }

    @Test
    void aTokensFileIsReadAgainForEachRequest() throws Exception {
        Path token = Files.writeString(Project.newFolder().resolve("token"), "old\n");
        Path next = Files.writeString(token.resolveSibling("next"), "new\n");
        try (IngestServer server = new IngestServer(number -> number > 0
                || next.toFile().renameTo(token.toFile()) ? Reply.OK
                : null)) {
            push(server, Map.of("SAMPLER_PUSH_TOKEN_FILE", token.toString()), tagged(), "--every", "1h").succeeded();
            assertEquals(List.of("Bearer old", "Bearer new"),
                    server.requests().stream().map(request -> request.headers().getFirst("Authorization")).toList());
        }
    }

    @Test
    void aRefusalIsPassedOnAndNotTriedAgain() throws Exception {
        List<Reply> replies = List.of(new Reply(401, "", Map.of()), new Reply(307, "", Map.of("Location", "/there")),
                new Reply(422, "too old \u001b[31m\nsecond line", Map.of()), Reply.OK);
        try (IngestServer server = new IngestServer(replies::get)) {
            assertFails(1, push(server, Map.of(), tagged()), "answered 401", "SAMPLER_PUSH_TOKEN");
            assertFails(1, push(server, Map.of(), tagged()), "answered 307", "redirects");
            Outcome some = push(server, Map.of(), tagged(), "--every", "1h");
            assertEquals(1, some.status(), some::toString);
            assertContains(some.err(), "dropped 1 profile from ", "422 (too old ?[31m)\n", "only some");
            assertEquals(replies.size(), server.requests().size());
        }
    }

    @Test
    void badUsageIsRefusedBeforeAnythingIsSentAndShowsNoSecret() throws Exception {
        assertFails(2, Tool.run("push", tagged(), "--name", "shop"), "no default", "--url");
        try (IngestServer server = new IngestServer(number -> Reply.OK)) {
            assertFails(2, Tool.run("push", tagged(), "--url", server.url()), "--name");
            String[][] rows = {
                {"--url", server.url().replace("//", "//me:" + SECRET + "@"), "SAMPLER_PUSH_PASSWORD"},
                {"--url", server.url() + "?token=" + SECRET, "a query"},
                {"--url", server.url().replace("http://", ""), "use http://"},
                {"--name", "shop{env=a}", "--label"},
                {"--label", "env", "KEY=VALUE"},
                {"--label", "env=a,b", "a comma"},
                {"--label", "env=a}", "has a }"},
                {"--label", "env=", "empty"},
                {"--label", "env=a\u001b", "printable"},
                {"--label", "env=" + "a".repeat(2049), "2048"},
                {"--label", "my-env=a", "letters"},
                {"--label", "a=1,a=2", "twice"},
                {"--label", "__name__=a", "sets itself"},
                {"--label", IntStream.range(0, 21).mapToObj(i -> "k" + i + "=v").collect(Collectors.joining(",")),
                    "limit of 20"},
                {"--tenant", "a\r\nb", "--tenant a??b"},
                {"--tenant", "a".repeat(151), "up to 150"},
                {"interval=1ms", "lock=1ms", "options are for"},
                {"--ca-file", "absent.pem", "No such file"},
                {"--every", "1ms", "100ms"},
                {"--backlog", "16", "16mb"},
                {"--view", "java", "cpu, wall, alloc or lock"},
                {"-d", "1s", "not a file"},
            };
            for (String[] row : rows) assertFails(2, push(server, Map.of(), tagged(), row[0], row[1]), row[2]);
            for (Map.Entry<String, Map<String, String>> row : Map.of(
                    "line break", Map.of("SAMPLER_PUSH_TOKEN", SECRET + "\nmore"),
                    "cannot read", Map.of("SAMPLER_PUSH_TOKEN_FILE", SECRET),
                    "both set", Map.of("SAMPLER_PUSH_TOKEN", SECRET, "SAMPLER_PUSH_TOKEN_FILE", "a"),
                    "incomplete", Map.of("SAMPLER_PUSH_PASSWORD", SECRET)).entrySet()) {
                assertFails(2, push(server, row.getValue(), tagged()), row.getKey());
            }
            assertEquals(List.of(), server.requests());
        }
    }

    @Test
    void otherCommandsDoNotLoadLibcurl() throws Exception {
        String loaded = Child.run("env", "LD_DEBUG=libs", Project.TOOL, "--version").succeeded().err();
        assertContains(loaded, "libc.so");
        assertFalse(loaded.contains("libcurl"));
    }

    private static Path tagged() throws Exception {
        return new Jvm(Jdk.usual(), "PushInput", "tagged").withApi().sampled("interval=4ms,wait=10ms,flush=100ms")
                .recordOnce().recording().file();
    }

    private static Outcome push(IngestServer server, Map<String, String> environment, Object... arguments)
            throws Exception {
        try (Child push = server.push(environment, arguments)) {
            return push.finish();
        }
    }

    private static Child begin(IngestServer server, AttachTarget target, Object... more) throws Exception {
        Child push = server.push(Map.of(), Stream.concat(Stream.of(target.pid()), Stream.of(more)).toArray());
        push.await("pushing", () -> push.errors().contains("sampler: pushing"));
        return push;
    }

    private static List<Pprof> taken(IngestServer server) throws Exception {
        List<Pprof> profiles = new ArrayList<>();
        for (Request request : server.requests()) {
            if (request.status() == 200) profiles.add(Pprof.read(request.body()));
        }
        return profiles;
    }

    private static Map<String, Long> stacks(List<Pprof> profiles, String type, Predicate<Pprof.Entry> wanted) {
        return profiles.stream().filter(one -> one.type().equals(type)).flatMap(one -> one.entries().stream())
                .filter(wanted).collect(Collectors.toMap(entry -> String.join(";", entry.frames()),
                        Pprof.Entry::weight, Long::sum, TreeMap::new));
    }

    /** The server merges JVMs, so generated classes must reach it without their numbers and addresses. */
    private static Map<String, Long> collapse(Path file, String... flags) throws Exception {
        Map<String, Long> stacks = new TreeMap<>();
        Tool.collapse(file, flags).forEach((stack, weight) -> stacks.merge(stack
                .replaceAll("(\\$\\$Lambda\\b|\\$Proxy|Generated\\w+?Accessor|jdk\\.proxy)\\$?\\d+", "$1")
                .replaceAll("[+./]0x\\p{XDigit}{16}|[./]\\d{4,}(?=[.;]|$)", ""), weight, Long::sum));
        assertFalse(stacks.isEmpty());
        return stacks;
    }

    private static void assertFails(int status, Outcome outcome, String... parts) {
        assertEquals(status, outcome.status(), outcome::toString);
        assertEquals(1, outcome.err().lines().count(), outcome::toString);
        assertContains(outcome.err(), parts);
        assertFalse(outcome.err().contains(SECRET), outcome::toString);
    }
}
