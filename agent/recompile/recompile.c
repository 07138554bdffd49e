#include "agent/recompile/recompile.h"

#include "agent/base/clock.h"
#include "agent/calls/recompilation.h"
#include "agent/hotspot/flags.h"
#include "agent/hotspot/java_call.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/positions.h"
#include "agent/hotspot/safepoints.h"
#include "agent/hotspot/speculation.h"
#include "agent/recompile/candidates.h"
#include "agent/recompile/pace.h"
#include <stdatomic.h>

/* Code is hot once its samples stand for this much time. */
#define HOT_TIME (30 * MILLISECOND)

/* The time between steps, while a compilation is under way and otherwise. */
#define SHORT_STEP (10 * MILLISECOND)
#define LONG_STEP (90 * MILLISECOND)

/* Frames that are still in the old code this long after it was replaced are moved out of it. */
#define LINGER (300 * MILLISECOND)

/* The time between steps while hot code waits for a CPU to become free. */
#define RETRY_STEP (500 * MILLISECOND)

/* The longest that a frame may have to run in the interpreter, waiting for a compilation. */
#define LONGEST_INTERPRETED (80 * MILLISECOND)

/* JDK 8 drops a task that waits behind others, so a method gets several attempts. */
enum { MAX_ATTEMPTS = 3, LOCAL_REFERENCES = 32 };

/* The writer thread measures the load, since only it can open files. */
static pthread_mutex_t load_lock = PTHREAD_MUTEX_INITIALIZER;
static struct measurement {
    struct cpu_load load;
    int64_t time;
} measured;

static atomic_bool is_compiling, wants_load, is_impossible;
static _Atomic int64_t hot_samples;

/* The rest belongs to the JVM call thread. */
static struct {
    struct nmethod code;
    int64_t start;
} job;                                    /* The latest compilation. */
static uint32_t first_exact = UINT32_MAX; /* Code with this id or a later one had the flag on. */
static struct pace pace;
static int64_t next_start, next_deoptimization;

bool recompile_poll(int64_t time, int64_t interval, int64_t *due) {
    static int64_t last_step;
    if (is_impossible || !(is_compiling || wants_load || positions_has_misses()))
        return false;
    bool is_due = time - last_step >= (is_compiling ? SHORT_STEP : LONG_STEP);
    last_step = is_due ? time : last_step;
    *due = min_i64(*due, is_compiling ? last_step + SHORT_STEP : INT64_MAX);
    hot_samples = max_i64(HOT_TIME / interval, 2);
    if (is_due && wants_load && time - measured.time >= LONG_STEP) {
        struct measurement latest = {spare_cpu_measure(), time};
        pthread_mutex_lock(&load_lock);
        measured = latest;
        pthread_mutex_unlock(&load_lock);
    }
    return is_due;
}

static int64_t cost_of(const struct nmethod *code) {
    return pace_estimate(code->blob.end - code->blob.start, code->tier == TIER_C2);
}

/* A full code cache would make the JVM print warnings, and stop compiling for the application. */
static bool can_compile(JNIEnv *jni, const struct nmethod *code, jobject method) {
    return method && flags_is_on("UseCompiler") && code_has_room_beside(&code->blob) &&
           white_box_is_compilable(jni, method, code->tier, nmethod_is_osr(code));
}

static struct candidate *find(struct candidate *all, uint32_t id) {
    for (struct candidate *entry = all; entry < all + MAX_CANDIDATES; entry++)
        if (entry->code.id == id)
            return entry;
    return NULL;
}

/* Returns whether the job has ended, with or without new code. */
static bool finish_job(JNIEnv *jni, struct candidate *all) {
    jobject method = nmethod_successor(&job.code) ? NULL : nmethod_reflect(jni, &job.code);
    if (method && white_box_is_queued(jni, method))
        return false;
    uint32_t successor = nmethod_successor(&job.code);
    struct candidate *entry = find(all, job.code.id);
    int64_t end = now();
    pace_note(&pace, job.start, end);
    is_compiling = false;
    if (successor && successor < first_exact)
        first_exact = successor;
    if (entry && successor) {
        entry->stage = CANDIDATE_REPLACED;
        entry->replaced_at = end;
        entry->compile_time = end - job.start;
    } else if (entry && entry->attempts == MAX_ATTEMPTS) {
        entry->stage = CANDIDATE_DONE;
    }
    return true;
}

static void start_job(JNIEnv *jni, struct candidate *entry) {
    static bool has_raised_limit;
    int64_t start = now();
    jobject method =
        speculation_is_outdated(&entry->code) ? NULL : nmethod_reflect(jni, &entry->code);
    if (!can_compile(jni, &entry->code, method)) {
        entry->stage = CANDIDATE_DONE;
        return;
    }
    if (white_box_is_queued(jni, method))
        return;
    if (!has_raised_limit)
        recompilation_raise_limit();
    has_raised_limit = true;
    is_compiling = true;
    entry->attempts++;
    job.code = entry->code;
    job.start = start;
    nmethod_recompile(jni, &entry->code, method);
}

/* With a NULL load, the cost does not matter. */
static struct candidate *find_hottest(struct candidate *all, const struct cpu_load *load) {
    struct candidate *best = NULL;
    for (struct candidate *entry = all; entry < all + MAX_CANDIDATES; entry++)
        if (entry->stage == CANDIDATE_OLD && entry->samples >= hot_samples &&
            (!best || entry->samples > best->samples) &&
            (!load || pace_allows(*load, cost_of(&entry->code))))
            best = entry;
    return best;
}

static void compile_hottest(JNIEnv *jni, struct candidate *all, int64_t time) {
    pthread_mutex_lock(&load_lock);
    struct measurement latest = measured;
    pthread_mutex_unlock(&load_lock);
    wants_load = time >= next_start && find_hottest(all, NULL);
    if (!wants_load || time - latest.time > 2 * LONG_STEP)
        return;
    struct candidate *best = find_hottest(all, &latest.load);
    if (!best)
        next_start = time + RETRY_STEP;
    else if (pace_allows_now(&pace, latest.load, time, cost_of(&best->code)))
        start_job(jni, best);
}

/* A frame that leaves the code of a loop finds the successor at once. Any other code is still in
 * use only without tiered compilation. A loop in it would have to wait for a compilation of its
 * own, which JDK 8 may never make: see calls/recompilation.h. */
static bool may_deoptimize(const struct candidate *entry) {
    return nmethod_is_osr(&entry->code) ||
           (vm.java_version > 8 && (entry->compile_time <= LONGEST_INTERPRETED ||
                                    cost_of(&entry->code) <= LONGEST_INTERPRETED / 2));
}

static void deoptimize_lingering(JNIEnv *jni, struct candidate *all, int64_t time) {
    for (struct candidate *entry = all; entry < all + MAX_CANDIDATES; entry++) {
        if (time < next_deoptimization || entry->stage != CANDIDATE_REPLACED ||
            entry->last_sampled != time || time < entry->replaced_at + LINGER)
            continue;
        next_deoptimization = time + LINGER;
        if (!safepoints_are_quick()) {
            entry->replaced_at = time + LINGER; /* Lets the others have their turn. */
            return;
        }
        entry->stage = CANDIDATE_DONE;
        if (may_deoptimize(entry) && nmethod_successor(&entry->code) &&
            can_compile(jni, &entry->code, nmethod_reflect(jni, &entry->code)))
            nmethod_deoptimize(jni, &entry->code);
        next_deoptimization = now() + LINGER;
    }
}

/* The agent turns the flag on only for HotSpot's own compilers, and unless the user turned it off.
 */
static bool is_possible(JNIEnv *jni) {
    return flags_is_on("DebugNonSafepoints") && !flags_is_on("UseJVMCICompiler") &&
           nmethod_can_replace() && white_box_load(jni);
}

void recompile_step(JNIEnv *jni) {
    static bool is_checked;
    if (is_impossible || (*jni)->PushLocalFrame(jni, LOCAL_REFERENCES) != JNI_OK) {
        java_call_failed(jni);
        return;
    }
    is_impossible = !is_checked && !is_possible(jni);
    is_checked = true;
    if (!is_impossible) {
        int64_t time = now();
        struct candidate *all = candidates_update(time, first_exact);
        if (!is_compiling || finish_job(jni, all)) {
            deoptimize_lingering(jni, all, time);
            compile_hottest(jni, all, now());
        }
        white_box_release(jni);
    }
    (*jni)->PopLocalFrame(jni, NULL);
}
