#include "agent/calls/long_frames.h"

#include "agent/base/clock.h"
#include "agent/calls/loaded_code.h"
#include "agent/calls/recompilation.h"
#include "agent/calls/stack_traces.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/jvmti_method.h"
#include "agent/hotspot/method_handle.h"
#include "common/hash.h"

/* Frames are watched this long, and on a busy machine until their threads have had their turns. */
#define WATCH_TIME (200 * MILLISECOND)
#define WATCH_LIMIT (2 * SECOND)
/* After so much watching in all, one more look decides. */
#define TOTAL_WATCH_LIMIT (5 * SECOND)
#define BLOCKED_PAUSE (10 * MILLISECOND)
#define SHORTEST_PAUSE (MILLISECOND / 4)
/* With many threads, and after so long spent on reading all their stacks, batches share a look. */
#define TOTAL_READING_LIMIT (5 * SECOND)
enum { MANY_THREADS = 1000 };
enum { WATCH_LOOKS = 32, ROUNDS = 3 };
/* A quick look is followed by a pause this many times as long, a slow one by an equal one. */
enum { REST = 3 };
enum verdict { BRIEF = 1, MAY_LAST };

static const char in_a_loop[] =
    "a thread stays in a loop of its class, and the JVM would never compile that again; give "
    "calls= at start-up";
static const char denied[] =
    "a thread stays in a loop that this JVM would not compile again after any change of a class; "
    "give calls= at start-up, or use JDK 11 or later";
static const char unseen[] =
    "its class has a loop, and not all threads can be checked for it; leave jdk.trackAllThreads "
    "on, or give calls= at start-up";

struct java_frame {
    struct method_handle method;
    jlocation location; /* The bytecode index, or -1 in a native method. */
};

/* A frame that may last. While it does, all that lies beneath it stays the same. */
struct suspect {
    struct method_handle method;
    jint height; /* The number of frames beneath it. */
    uint64_t callers;
    bool has_returned;
};

/* A thread's suspects are next to each other, the oldest first. */
struct span {
    size_t first, end;
};

struct search {
    struct running *running;
    const jclass *types;
    const char **reasons;
    struct map holders;  /* From a method to the index of its class, plus one. */
    struct map verdicts; /* By method and offset. */
    const jthread *all_threads;
    struct buffer suspects, threads, spans; /* The last two in step. */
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

/* Only methods of the classes that the caller holds go to JVMTI: others may be unloaded. */
static bool is_suspect(struct search *search, struct java_frame frame) {
    uint64_t place = map_get(&search->holders, frame.method.bits);
    if (frame.location < 0 || map_get(&search->running->returning, frame.method.bits))
        return false;
    if (recompilation_is_denied(frame.method))
        return true;
    if (!place || search->reasons[place - 1])
        return false;
    uint64_t key = hash_word(hash_word(0, frame.method.bits), (uint64_t)frame.location);
    uint64_t verdict = map_get(&search->verdicts, key);
    if (!verdict) {
        struct loaded_code code = loaded_code_open(search->types[place - 1]);
        verdict =
            loaded_code_may_last(&code, frame.method, (uint32_t)frame.location) ? MAY_LAST : BRIEF;
        loaded_code_close(&code);
        map_put(&search->verdicts, key, verdict);
    }
    return verdict == MAY_LAST;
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
    struct span span = {.first = search->suspects.size / sizeof(struct suspect)};
    uint64_t callers = 0;
    for (jint height = 0; height < trace->frame_count; height++) {
        struct java_frame frame = frame_at(trace, height);
        if (is_suspect(search, frame))
            buffer_append(&search->suspects,
                          &(struct suspect){frame.method, height, callers, false},
                          sizeof(struct suspect));
        callers = add_caller(callers, frame);
    }
    span.end = search->suspects.size / sizeof(struct suspect);
    if (span.end == span.first)
        return;
    buffer_append(&search->threads, &search->all_threads[index], sizeof(jthread));
    buffer_append(&search->spans, &span, sizeof span);
}

/* Shortens the thread's span to the suspects that may still be there. */
static void compare(void *context, size_t index, const jvmtiStackInfo *trace) {
    struct search *search = context;
    struct suspect *suspects = (struct suspect *)search->suspects.data;
    struct span *span = (struct span *)search->spans.data + index;
    size_t next = span->first;
    uint64_t callers = 0;
    for (jint height = 0; height < trace->frame_count && next < span->end; height++) {
        struct java_frame frame = frame_at(trace, height);
        if (height == suspects[next].height) {
            if (frame.method.bits != suspects[next].method.bits ||
                callers != suspects[next].callers)
                break;
            next++;
        }
        callers = add_caller(callers, frame);
    }
    while (span->end > next)
        suspects[--span->end].has_returned = true;
    search->any_is_runnable |= next > span->first && trace->state & JVMTI_THREAD_STATE_RUNNABLE &&
                               !(trace->state & JVMTI_THREAD_STATE_IN_NATIVE);
}

/* Returns how many threads still have suspects. */
static size_t look_again(struct search *search, size_t count) {
    jthread *threads = (jthread *)search->threads.data;
    struct span *spans = (struct span *)search->spans.data;
    search->any_is_runnable = false;
    stack_traces_take(threads, count, compare, search);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        threads[kept] = threads[i];
        spans[kept] = spans[i];
        kept += spans[i].end > spans[i].first;
    }
    return kept;
}

static void watch(struct search *search) {
    size_t count = search->spans.size / sizeof(struct span);
    int64_t start = now();
    for (int looks = 1;; looks++) {
        int64_t before = now();
        count = look_again(search, count);
        int64_t after = now(), elapsed = after - start;
        if (count == 0 || elapsed >= WATCH_LIMIT ||
            search->running->watched_nanos >= TOTAL_WATCH_LIMIT ||
            (elapsed >= WATCH_TIME && (looks >= WATCH_LOOKS || !search->any_is_runnable)))
            break;
        int64_t cost = after - before, longest = max_i64(cost, BLOCKED_PAUSE);
        struct timespec time = now_as_timespec(
            search->any_is_runnable ? min_i64(max_i64(REST * cost, SHORTEST_PAUSE), longest)
                                    : longest);
        clock_nanosleep(CLOCK_MONOTONIC, 0, &time, NULL);
    }
    search->running->watched_nanos += now() - start;
}

static void conclude(struct search *search) {
    const struct suspect *suspects = (const struct suspect *)search->suspects.data;
    for (size_t i = 0; i < search->suspects.size / sizeof *suspects; i++) {
        uint64_t method = suspects[i].method.bits;
        uint64_t place = map_get(&search->holders, method);
        if (suspects[i].has_returned) {
            map_put(&search->running->returning, method, 1);
            continue;
        }
        if (place)
            search->reasons[place - 1] = in_a_loop;
        search->running->forbids_all |= recompilation_is_denied(suspects[i].method);
    }
}

/* Leaves the suspects in the search. Returns false if it could not see all threads. */
static bool make_round(JNIEnv *jni, struct search *search) {
    enum { SPARE_REFERENCES = 32 };
    buffer_clear(&search->suspects);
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
    bool has_failed = search->suspects.failed || search->threads.failed || search->spans.failed;
    if (!has_failed && search->suspects.size) {
        watch(search);
        conclude(search);
    }
    search->running->reading_nanos += cost;
    if (threads.size / sizeof(jthread) > MANY_THREADS &&
        search->running->reading_nanos > TOTAL_READING_LIMIT)
        search->running->next_look = now() + REST * cost;
    buffer_free(&threads);
    (*jni)->PopLocalFrame(jni, NULL);
    return is_whole && !has_failed;
}

static bool has_lasting_loop(jclass type) {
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
                loaded_code_may_last(&code, methods[i], 0);
    }
    loaded_code_close(&code);
    (*jvm.ti)->Deallocate(jvm.ti, (unsigned char *)methods);
    return found;
}

static bool any_may_change(const struct running *running, const char *const *reasons, jint count) {
    for (jint i = 0; i < count && !running->forbids_all; i++)
        if (!reasons[i])
            return true;
    return false;
}

/* A loop may begin while others are watched, so a round with suspects is followed by another. */
void long_frames_find(JNIEnv *jni, struct running *running, const jclass *types, jint count,
                      const char **reasons) {
    struct search search = {running, types, reasons, .all_threads = NULL};
    bool is_whole = true;
    for (jint i = 0; i < count && is_whole; i++)
        is_whole = reasons[i] || add_methods(&search, i);
    for (int round = 0; round < ROUNDS && is_whole && any_may_change(running, reasons, count);
         round++) {
        is_whole = make_round(jni, &search);
        if (!search.suspects.size)
            break;
    }
    for (jint i = 0; i < count; i++) {
        if (!reasons[i] && running->forbids_all)
            reasons[i] = denied;
        else if (!reasons[i] && !is_whole && has_lasting_loop(types[i]))
            reasons[i] = unseen;
    }
    map_free(&search.holders);
    map_free(&search.verdicts);
    buffer_free(&search.suspects);
    buffer_free(&search.threads);
    buffer_free(&search.spans);
}

bool long_frames_is_due(const struct running *running) { return now() >= running->next_look; }

void long_frames_free(struct running *running) { map_free(&running->returning); }
