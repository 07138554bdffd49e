#include "agent/calls/long_frames.h"

#include "agent/base/clock.h"
#include "agent/calls/loaded_code.h"
#include "agent/calls/recompilation.h"
#include "agent/calls/stack_traces.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/jvmti_method.h"
#include "agent/hotspot/method_handle.h"
#include "common/hash.h"

/* Frames are watched for WATCH_TIME. While a watched thread is runnable, as on a busy machine, that
 * is extended until MIN_POLLS polls have been made, up to WATCH_LIMIT. */
#define WATCH_TIME (200 * MILLISECOND)
#define WATCH_LIMIT (2 * SECOND)
/* Once one change of the pattern has spent this long watching, a single poll decides. */
#define TOTAL_WATCH_LIMIT (5 * SECOND)
#define BLOCKED_PAUSE (10 * MILLISECOND)
#define SHORTEST_PAUSE (MILLISECOND / 4)
/* With more than MANY_THREADS, and once this long has gone into reading all their stacks, several
 * batches of classes share one search. */
#define TOTAL_READING_LIMIT (5 * SECOND)
enum { MANY_THREADS = 1000 };
enum { MIN_POLLS = 32, ROUNDS = 3 };
/* A quick poll is followed by a pause this many times as long, and a slow one by an equal pause. */
enum { PAUSE_FACTOR = 3 };
enum verdict { ENDS_SOON = 1, MAY_RUN_LONG };

static const char in_a_loop[] =
    "a thread stays in a loop of its class, and the JVM would never compile that again; give "
    "the option at start-up";
static const char not_recompilable[] =
    "a thread stays in a loop that this JVM would not compile again after any change of a class; "
    "give the option at start-up, or use JDK 11 or later";
static const char threads_unchecked[] =
    "its class has a loop, and not all threads can be checked for it; leave jdk.trackAllThreads "
    "on, or give the option at start-up";

struct java_frame {
    struct method_handle method;
    jlocation location; /* The bytecode index, or -1 in a native method. */
};

/* A frame that may run for long. For as long as it runs, all frames beneath it stay the same, so a
 * hash of those identifies it. */
struct candidate {
    struct method_handle method;
    jint height; /* The number of frames beneath it. */
    uint64_t callers;
    bool has_returned;
};

/* The range of one thread's candidates, the oldest frame first. */
struct span {
    size_t first, end;
};

struct search {
    struct long_frames_history *history;
    const jclass *types;
    const char **reasons;
    struct map holders;  /* From a method to the index of its class, plus one. */
    struct map verdicts; /* Caches enum verdict by method and bytecode index. */
    const jthread *all_threads;
    struct buffer candidates, threads, spans; /* `threads` and `spans` are parallel arrays. */
    bool any_is_runnable;
};

static bool add_methods(struct search *search, jint index) {
    jint count;
    struct method_handle *methods;
    jvmtiError error = jvmti_method_list(search->types[index], &count, &methods);
    if (error != JVMTI_ERROR_NONE)
        return error == JVMTI_ERROR_CLASS_NOT_PREPARED;
    bool done = true;
    for (jint i = 0; i < count && done; i++)
        done = map_put(&search->holders, methods[i].bits, (uint64_t)index + 1);
    (*jvm.ti)->Deallocate(jvm.ti, (unsigned char *)methods);
    return done;
}

/* Only methods of the classes that the caller holds are passed to JVMTI, as any other class may be
 * unloaded. */
static bool is_candidate(struct search *search, struct java_frame frame) {
    uint64_t place = map_get(&search->holders, frame.method.bits);
    if (frame.location < 0 || map_get(&search->history->returning, frame.method.bits))
        return false;
    if (recompilation_is_denied(frame.method))
        return true;
    if (!place || search->reasons[place - 1])
        return false;
    uint64_t key = hash_word(hash_word(0, frame.method.bits), (uint64_t)frame.location);
    uint64_t verdict = map_get(&search->verdicts, key);
    if (!verdict) {
        struct loaded_code code = loaded_code_open(search->types[place - 1]);
        verdict = loaded_code_may_run_long(&code, frame.method, (uint32_t)frame.location)
                      ? MAY_RUN_LONG
                      : ENDS_SOON;
        loaded_code_close(&code);
        map_put(&search->verdicts, key, verdict);
    }
    return verdict == MAY_RUN_LONG;
}

static struct java_frame frame_at(const jvmtiStackInfo *trace, jint height) {
    jvmtiFrameInfo frame = trace->frame_buffer[trace->frame_count - 1 - height];
    return (struct java_frame){method_handle_of_id(frame.method), frame.location};
}

static uint64_t add_caller(uint64_t callers, struct java_frame frame) {
    return hash_word(hash_word(callers, frame.method.bits), (uint64_t)frame.location);
}

static void collect(void *context, size_t index, const jvmtiStackInfo *trace) {
    struct search *search = context;
    struct span span = {.first = search->candidates.size / sizeof(struct candidate)};
    uint64_t callers = 0;
    for (jint height = 0; height < trace->frame_count; height++) {
        struct java_frame frame = frame_at(trace, height);
        if (is_candidate(search, frame))
            buffer_append(&search->candidates,
                          &(struct candidate){frame.method, height, callers, false},
                          sizeof(struct candidate));
        callers = add_caller(callers, frame);
    }
    span.end = search->candidates.size / sizeof(struct candidate);
    if (span.end == span.first)
        return;
    buffer_append(&search->threads, &search->all_threads[index], sizeof(jthread));
    buffer_append(&search->spans, &span, sizeof span);
}

/* Shortens the thread's span to the candidates that may still be running. */
static void compare(void *context, size_t index, const jvmtiStackInfo *trace) {
    struct search *search = context;
    struct candidate *candidates = (struct candidate *)search->candidates.data;
    struct span *span = (struct span *)search->spans.data + index;
    size_t next = span->first;
    uint64_t callers = 0;
    for (jint height = 0; height < trace->frame_count && next < span->end; height++) {
        struct java_frame frame = frame_at(trace, height);
        if (height == candidates[next].height) {
            if (frame.method.bits != candidates[next].method.bits ||
                callers != candidates[next].callers)
                break;
            next++;
        }
        callers = add_caller(callers, frame);
    }
    while (span->end > next)
        candidates[--span->end].has_returned = true;
    search->any_is_runnable |= next > span->first && trace->state & JVMTI_THREAD_STATE_RUNNABLE &&
                               !(trace->state & JVMTI_THREAD_STATE_IN_NATIVE);
}

/* Reads the watched threads' stacks again. Returns how many threads still have candidates. */
static size_t poll_stacks(struct search *search, size_t count) {
    jthread *threads = (jthread *)search->threads.data;
    struct span *spans = (struct span *)search->spans.data;
    search->any_is_runnable = false;
    stack_traces_take(threads, count, compare, search);
    size_t remaining = 0;
    for (size_t i = 0; i < count; i++) {
        threads[remaining] = threads[i];
        spans[remaining] = spans[i];
        remaining += spans[i].end > spans[i].first;
    }
    return remaining;
}

static void watch(struct search *search) {
    size_t count = search->spans.size / sizeof(struct span);
    int64_t start = now();
    for (int polls = 1;; polls++) {
        int64_t before = now();
        count = poll_stacks(search, count);
        int64_t after = now(), elapsed = after - start;
        if (count == 0 || elapsed >= WATCH_LIMIT ||
            search->history->watched_nanos >= TOTAL_WATCH_LIMIT ||
            (elapsed >= WATCH_TIME && (polls >= MIN_POLLS || !search->any_is_runnable)))
            break;
        int64_t cost = after - before, longest = max_i64(cost, BLOCKED_PAUSE);
        struct timespec time = now_as_timespec(
            search->any_is_runnable ? min_i64(max_i64(PAUSE_FACTOR * cost, SHORTEST_PAUSE), longest)
                                    : longest);
        clock_nanosleep(CLOCK_MONOTONIC, 0, &time, NULL);
    }
    search->history->watched_nanos += now() - start;
}

static void conclude(struct search *search) {
    const struct candidate *candidates = (const struct candidate *)search->candidates.data;
    for (size_t i = 0; i < search->candidates.size / sizeof *candidates; i++) {
        uint64_t method = candidates[i].method.bits;
        uint64_t place = map_get(&search->holders, method);
        if (candidates[i].has_returned) {
            map_put(&search->history->returning, method, 1);
            continue;
        }
        if (place)
            search->reasons[place - 1] = in_a_loop;
        search->history->forbids_all |= recompilation_is_denied(candidates[i].method);
    }
}

/* Finds the candidates on all stacks, watches them, and gives reasons to their classes. The
 * candidates stay in the search. Returns false if some threads could not be seen. */
static bool make_round(JNIEnv *jni, struct search *search) {
    enum { SPARE_REFERENCES = 32 };
    buffer_clear(&search->candidates);
    buffer_clear(&search->threads);
    buffer_clear(&search->spans);
    if ((*jni)->PushLocalFrame(jni, SPARE_REFERENCES) != JNI_OK) {
        (*jni)->ExceptionClear(jni);
        return false;
    }
    struct buffer threads = {0};
    int64_t start = now();
    bool is_whole = stack_traces_list_threads(jni, &threads);
    search->all_threads = (const jthread *)threads.data;
    is_whole &=
        stack_traces_take(search->all_threads, threads.size / sizeof(jthread), collect, search);
    int64_t cost = now() - start;
    bool has_failed = search->candidates.failed || search->threads.failed || search->spans.failed;
    if (!has_failed && search->candidates.size) {
        watch(search);
        conclude(search);
    }
    search->history->reading_nanos += cost;
    if (threads.size / sizeof(jthread) > MANY_THREADS &&
        search->history->reading_nanos > TOTAL_READING_LIMIT)
        search->history->next_search = now() + PAUSE_FACTOR * cost;
    buffer_free(&threads);
    (*jni)->PopLocalFrame(jni, NULL);
    return is_whole && !has_failed;
}

static bool has_long_loop(jclass type) {
    jint count;
    struct method_handle *methods;
    jvmtiError error = jvmti_method_list(type, &count, &methods);
    if (error != JVMTI_ERROR_NONE)
        return error != JVMTI_ERROR_CLASS_NOT_PREPARED;
    struct loaded_code code = loaded_code_open(type);
    bool found = false;
    for (jint i = 0; i < count && !found; i++) {
        jint access = jvmti_method_modifiers(methods[i]);
        found = !(access & (ACCESS_NATIVE | ACCESS_ABSTRACT)) &&
                loaded_code_may_run_long(&code, methods[i], 0);
    }
    loaded_code_close(&code);
    (*jvm.ti)->Deallocate(jvm.ti, (unsigned char *)methods);
    return found;
}

static bool any_may_change(const struct long_frames_history *history, const char *const *reasons,
                           jint count) {
    for (jint i = 0; i < count && !history->forbids_all; i++)
        if (!reasons[i])
            return true;
    return false;
}

/* A new loop may begin while others are watched, so a round with candidates is followed by
 * another. */
void long_frames_find(JNIEnv *jni, struct long_frames_history *history, const jclass *types,
                      jint count, const char **reasons) {
    struct search search = {history, types, reasons, .all_threads = NULL};
    bool is_whole = true;
    for (jint i = 0; i < count && is_whole; i++)
        is_whole = reasons[i] || add_methods(&search, i);
    for (int round = 0; round < ROUNDS && is_whole && any_may_change(history, reasons, count);
         round++) {
        is_whole = make_round(jni, &search);
        if (!search.candidates.size)
            break;
    }
    for (jint i = 0; i < count; i++) {
        if (!reasons[i] && history->forbids_all)
            reasons[i] = not_recompilable;
        else if (!reasons[i] && !is_whole && has_long_loop(types[i]))
            reasons[i] = threads_unchecked;
    }
    map_free(&search.holders);
    map_free(&search.verdicts);
    buffer_free(&search.candidates);
    buffer_free(&search.threads);
    buffer_free(&search.spans);
}

bool long_frames_is_due(const struct long_frames_history *history) {
    return now() >= history->next_search;
}

void long_frames_free(struct long_frames_history *history) { map_free(&history->returning); }
