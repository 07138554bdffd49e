/* Writes the recording that argv[1] names to standard output.
 *
 * `before` and `after` last 10 s. The thread "main" runs Shop.pay (at lines 10 and 11) for
 * 4 s, and then Shop.list, which calls itself. The thread with the odd name runs native code all
 * the while, and "idle" is parked. In `after`, Shop.search has taken the place of Shop.pay.
 * `tagged` is what draft_tagged_shop makes. `small` has few samples of both, and `foreign` events
 * of other profilers. `datadog` adds a chunk of that profiler to those. `timed` has the calls of
 * Shop.pay, of which five are slow. */
#include "native-tests/cli/recording.h"

#include <stdio.h>
#include <string.h>

#define ODD "</script><img src=x onerror=document.title='hit'>;\"\\\n\033[31m\xf0\x9f\x94\xa5\xff"

static void record_shop(struct draft *draft, bool is_after, uint64_t step) {
    draft->wait_interval = 50 * MS;
    draft_chunk(draft, is_after ? 8 : 7, 10 * MS, 10 * MS);
    draft_set_header(draft, HEADER_DURATION, 10000 * MS);
    uint64_t main = draft_thread(draft, "main", 11), odd = draft_thread(draft, ODD, 12),
             idle = draft_thread(draft, "idle", 13);
    const uint64_t early[] = {
        draft_stack(draft,
                    is_after ? "a/Shop.run|a/Shop.search" : "a/Shop.run|a/Shop.pay@10|a/Json.write",
                    false),
        draft_stack(draft, is_after ? "a/Shop.run|a/Shop.search" : "a/Shop.run|a/Shop.pay@11",
                    false)};
    uint64_t late = draft_stack(draft, "a/Shop.run|a/Shop.list|a/Shop.list|a/Json.write", false),
             native = draft_stack(draft, "a/Zip.deflate|libz.so:" ODD, false),
             parked = draft_stack(draft, "a/Pool.take|a/Unsafe.park", false);
    for (uint64_t i = 0; i < 1000; i += step) {
        draft->ticks = (10 * i + 5) * MS;
        draft_sample(draft, main, i < 400 ? early[i % 4 == 0] : late, 10 * MS,
                     i < 100 ? VM_C1 : VM_C2);
        draft_sample(draft, odd, native, 10 * MS, VM_NATIVE);
        draft->ticks = 10 * i * MS;
        if (i % 100 == 0)
            draft_blocked(draft, idle, parked, 500 * MS, STATE_PARKED);
    }
    draft_health(draft, (uint64_t[HEALTH_FIELD_COUNT]){[HEALTH_samples] = 2000,
                                                       [HEALTH_droppedBusy] = 3,
                                                       [HEALTH_sampledTime] = 20000 * MS,
                                                       [HEALTH_processTime] = 25000 * MS});
    draft_flush(draft);
}

static void record_timed(struct draft *draft) {
    draft->wait_interval = draft->slow = 50 * MS;
    draft->latency = "a.Shop";
    draft_chunk(draft, 7, 10 * MS, 10 * MS);
    uint64_t main = draft_thread(draft, "main", 11),
             stack = draft_stack(draft, "a/Shop.run|a/Shop.pay|a/Tax.ask", false);
    draft->method = draft_method(draft, "a/Shop.pay");
    for (uint64_t i = 0; i < 5; i++) {
        draft->ticks = 400 * i * MS;
        draft_wait(draft, main, stack, 120 * MS, 120 * MS, STATE_MONITOR);
        draft_scope(draft, main, 120 * MS);
        draft_latency(draft, "a/Shop.pay", (struct draft_calls){100, MS, .unfinished = 2});
        draft_latency(draft, "a/Shop.pay", (struct draft_calls){1, .nanos = 120 * MS});
    }
    draft_latency(draft, "a/Shop.<b>hash", (struct draft_calls){.skipped = "it is native"});
    draft_flush(draft);
}

/* Writes one event of each type from 200 on, and flushes. */
static void put_events(struct draft *draft, const char *const *events, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t start = jfr_begin_event(&draft->events, (enum jfr_type)(200 + i));
        buffer_append_text(&draft->events, events[i]);
        jfr_end_event(&draft->events, start);
    }
    draft_flush(draft);
}

static void record_foreign(struct draft *draft) {
    static const char *const types[] = {
        "30 long",
        "31 java.lang.String",
        "50 jdk.types.StackTrace frames:51[ truncated:30",
        "51 jdk.types.StackFrame method:52* lineNumber:30 bytecodeIndex:30",
        "52 jdk.types.Method type:53* name:31 descriptor:31",
        "53 java.lang.Class name:31",
        "200 jdk.ExecutionSample startTime:30 stackTrace:50*",
        "201 profiler.WallClockSample startTime:30 stackTrace:50* samples:30 timeSpan:30",
        "202 jdk.ThreadPark stackTrace:50* parkedClass:53* duration:30",
        "203 jdk.ObjectAllocationInNewTLAB stackTrace:50* objectClass:53* tlabSize:30",
        "204 jdk.ActiveSetting id:30 name:31 value:31",
    };
    static const char pools[] = "\x32\1\1\1\1\2\3\1"
                                "\x34\1\1\1\3\10lambda$1\3\7([ILx;)"
                                "\x35\2\1\3\15A$$Lambda/0x1\2\3\36java/util/concurrent/Semaphore";
    static const char *const events[] = {"\1\1", "\1\1\5\7", "\1\2\7", "\1\1\7",
                                         "\1\3\5event\3\3cpu"};
    draft_header(draft);
    draft_metadata(draft, types, sizeof types / sizeof *types);
    buffer_append(&draft->pools, pools, sizeof pools - 1);
    draft->pool_count = 3;
    put_events(draft, events, sizeof events / sizeof *events);
}

/* A chunk of the JDK, and then Datadog's for the same time. */
static void record_datadog(struct draft *draft) {
    static const char *const types[] = {
        "30 long",
        "31 java.lang.String",
        "33 float",
        "57 jdk.types.ThreadState name:31",
        "200 datadog.ExecutionSample startTime:30 weight:30",
        "201 datadog.MethodSample startTime:30 state:57* mode:57* weight:30",
        "202 datadog.HeapLiveObject startTime:30 size:30 weight:33",
        "203 datadog.WallClockSamplingEpoch duration:30 samplePoolSize:30 numSuccessfulSamples:30",
        "204 jdk.ActiveSetting id:30 name:31 value:31",
        "205 jdk.JVMInformation pid:30 jvmStartTime:30 javaArguments:31",
    };
    static const char *const events[] = {
        "\1\1",     "\1\1\1\2", "\1\30\x41\x20\1\1", "\1\x40\x10", "\xc9\1\3\10interval\3\00299",
        "\7\1\3\1M"};
    record_foreign(draft);
    draft_header(draft);
    draft_metadata(draft, types, sizeof types / sizeof *types);
    buffer_append_text(&draft->pools, "\x39\1\1\3\4JAVA");
    draft->pool_count = 1;
    put_events(draft, events, sizeof events / sizeof *events);
}

int main(int argc, char **argv) {
    struct draft draft = {0};
    if (argc != 2)
        return 2;
    if (strcmp(argv[1], "foreign") == 0) {
        record_foreign(&draft);
    } else if (strcmp(argv[1], "datadog") == 0) {
        record_datadog(&draft);
    } else if (strcmp(argv[1], "timed") == 0) {
        record_timed(&draft);
    } else if (strcmp(argv[1], "tagged") == 0) {
        draft_tagged_shop(&draft, 1);
    } else if (strcmp(argv[1], "small") == 0) {
        record_shop(&draft, true, 200);
        draft_tagged_shop(&draft, 200);
    } else {
        record_shop(&draft, strcmp(argv[1], "after") == 0, 1);
    }
    fwrite(draft.file.data, 1, draft.file.size, stdout);
    draft_free(&draft);
    return 0;
}
