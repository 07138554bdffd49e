#include "agent/calls/metaspace.h"

#include "agent/base/clock.h"
#include "agent/base/log.h"
#include "agent/calls/memory_pools.h"
#include "agent/hotspot/flags.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/jvmti_method.h"
#include "agent/hotspot/layout.h"
#include <pthread.h>
#include <string.h>

/* Divisors of the free room. All recordings together get a quarter. Once that is used up, each
 * still gets a 64th, enough for a few classes, up to a third in all. */
enum { SHARE = 4, EXTRA_SHARE = 64, MAX_SHARE = 3 };
/* The JVM commits memory in steps of up to this. */
enum { COMMIT_STEP = 256 << 10 };
/* A class space of the default size counts as unlimited: it takes a million classes to fill it. */
#define DEFAULT_CLASS_SPACE ((size_t)1 << 30)
#define READING_MAX_AGE (20 * MILLISECOND)

/* Estimates, in bytes. A retransformation allocates a whole class, a constant pool of twice the
 * length to merge in, and often a third pool. JVMTI does not list the methods of a class that is
 * not linked, so those get a flat amount. */
enum { PER_CLASS = 2048, PER_CONSTANT = 56, PER_METHOD = 256, PER_CODE_BYTE = 4 };
enum { UNLINKED_METHODS = 16 << 10 };
/* Estimates for a class that is rewritten as it loads. */
enum { PER_FILE_BYTE = 3, PER_REWRITE = 128 };

static bool is_prepared, is_limited, has_own_archive;
static int64_t limits[SPACES]; /* 0 for no limit. */

struct reading {
    int64_t used[SPACES], free[SPACES];
};

/* The holder of this lock does not call the JVM. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    struct reading last, before_batch;
    int64_t read_at;
    /* The part of `taken` from recordings that have ended. */
    int64_t taken[SPACES], taken_before[SPACES];
    int64_t reserved[SPACES]; /* For restoring what this recording has rewritten. */
    bool restores;
} account;

/* Updates account.last. A space that cannot be read, as with a full heap, counts as full. */
static bool read_spaces(JNIEnv *jni) {
    pthread_mutex_lock(&lock);
    struct reading reading = account.last;
    account.read_at = now(); /* Set first, so that the Java code below cannot recurse to here. */
    pthread_mutex_unlock(&lock);
    bool is_read = true;
    for (int space = 0; space < SPACES; space++) {
        struct space_usage usage;
        if (!limits[space])
            continue;
        reading.free[space] = 0;
        if (!memory_pools_read(jni, space, &usage)) {
            is_read = false;
            continue;
        }
        reading.used[space] = usage.used;
        reading.free[space] = limits[space] - COMMIT_STEP - usage.committed;
    }
    pthread_mutex_lock(&lock);
    account.last = reading;
    pthread_mutex_unlock(&lock);
    return is_read;
}

const char *metaspace_prepare(JNIEnv *jni) {
    if (is_prepared)
        return NULL;
    size_t whole = flags_size("MaxMetaspaceSize"), classes = flags_size("CompressedClassSpaceSize");
    limits[WHOLE] = whole <= INT64_MAX / 2 ? (int64_t)whole : 0;
    limits[CLASSES] = classes < DEFAULT_CLASS_SPACE ? (int64_t)classes : 0;
    is_limited = limits[WHOLE] || limits[CLASSES];
    has_own_archive = *flags_text("SharedArchiveFile") || *flags_text("AOTCache");
    if (limits[WHOLE] && !memory_pools_fit(jni, limits[WHOLE]))
        return METASPACE_REASON;
    if (is_limited && !memory_pools_open(jni))
        return "Metaspace has a limit, and its use cannot be read; add the module java.management, "
               "or lift the limit";
    if (!memory_pools_has(CLASSES))
        limits[CLASSES] = 0;
    is_prepared = true;
    return NULL;
}

/* Call it with the lock held. Rewriting must leave as much again for restoring the code later. */
static bool fits(enum space space, size_t bytes, bool restores) {
    int64_t taken = account.taken[space], free = account.last.free[space];
    int64_t extra = min_i64(free / EXTRA_SHARE - (taken - account.taken_before[space]),
                            (free + taken) / MAX_SHARE - taken);
    int64_t left = max_i64((free + taken) / SHARE - taken, extra);
    return !limits[space] || (restores ? (int64_t)bytes <= left
                                       : 2 * (int64_t)bytes <= left - account.reserved[space]);
}

void metaspace_warn(void) {
    LOG_WARNING_ONCE(
        "calls, latency: some classes are not counted or timed, as rewriting them would take too "
        "much of the Metaspace that is left; the report or sampler calls lists them. Match fewer, "
        "or raise -XX:MaxMetaspaceSize and -XX:CompressedClassSpaceSize");
}

void metaspace_begin_batch(JNIEnv *jni, bool restores) {
    if (is_limited)
        read_spaces(jni);
    pthread_mutex_lock(&lock);
    account.before_batch = account.last;
    account.restores = restores;
    pthread_mutex_unlock(&lock);
}

/* What the application loads meanwhile is charged too, which errs on the safe side. */
void metaspace_end_batch(JNIEnv *jni) {
    if (!is_limited || !read_spaces(jni))
        return;
    pthread_mutex_lock(&lock);
    for (int space = 0; space < SPACES; space++) {
        int64_t growth = max_i64(account.last.used[space] - account.before_batch.used[space], 0);
        account.taken[space] += growth;
        account.reserved[space] += account.restores ? 0 : growth;
    }
    pthread_mutex_unlock(&lock);
}

static size_t estimate_methods(jclass type) {
    jint count;
    struct method_handle *methods;
    if (jvmti_method_list(type, &count, &methods) != JVMTI_ERROR_NONE)
        return UNLINKED_METHODS;
    size_t bytes = (size_t)count * PER_METHOD;
    for (jint i = 0; i < count; i++)
        bytes += jvmti_method_code_size(methods[i]) * PER_CODE_BYTE;
    (*jvm.ti)->Deallocate(jvm.ti, (unsigned char *)methods);
    return bytes;
}

static size_t estimate(jclass type) {
    jint count = UINT16_MAX, size;
    unsigned char *pool = NULL;
    (*jvm.ti)->GetConstantPool(jvm.ti, type, &count, &size, &pool);
    (*jvm.ti)->Deallocate(jvm.ti, pool);
    return PER_CLASS + (size_t)count * PER_CONSTANT + estimate_methods(type);
}

bool metaspace_add_to_batch(struct metaspace_need *batch, jclass type) {
    if (!is_limited)
        return true;
    struct metaspace_need sum = {
        {batch->bytes[WHOLE] + estimate(type), batch->bytes[CLASSES] + PER_CLASS}};
    pthread_mutex_lock(&lock);
    bool is_granted = fits(WHOLE, sum.bytes[WHOLE], account.restores) &&
                      fits(CLASSES, sum.bytes[CLASSES], account.restores);
    pthread_mutex_unlock(&lock);
    if (is_granted)
        *batch = sum;
    return is_granted;
}

bool metaspace_has_room_for_helper(JNIEnv *jni) {
    if (!is_limited)
        return true;
    read_spaces(jni);
    bool has_room = true;
    pthread_mutex_lock(&lock);
    for (int space = 0; space < SPACES; space++)
        has_room &= !limits[space] || account.last.free[space] > 0;
    pthread_mutex_unlock(&lock);
    return has_room;
}

void metaspace_end_recording(void) {
    pthread_mutex_lock(&lock);
    memcpy(account.taken_before, account.taken, sizeof account.taken);
    memset(account.reserved, 0, sizeof account.reserved);
    pthread_mutex_unlock(&lock);
}

/* A class from a class-data archive takes no Metaspace unless it is rewritten. */
size_t metaspace_of_loading(jobject loader, size_t old_size, size_t new_size) {
    bool may_be_archived = vm.java_version > 8 && (!loader || has_own_archive);
    size_t spared = may_be_archived || old_size > new_size ? 0 : old_size;
    return is_limited ? PER_REWRITE + (new_size - spared) * PER_FILE_BYTE : 0;
}

bool metaspace_take(JNIEnv *jni, size_t bytes) {
    if (!bytes)
        return true;
    pthread_mutex_lock(&lock);
    bool is_stale = now() - account.read_at > READING_MAX_AGE;
    pthread_mutex_unlock(&lock);
    if (is_stale)
        read_spaces(jni);
    pthread_mutex_lock(&lock);
    bool is_granted = fits(WHOLE, bytes, false) && fits(CLASSES, 0, true);
    if (is_granted) {
        account.taken[WHOLE] += (int64_t)bytes;
        account.reserved[WHOLE] += (int64_t)bytes;
        account.last.free[WHOLE] -= (int64_t)bytes;
    }
    pthread_mutex_unlock(&lock);
    if (!is_granted)
        metaspace_warn();
    return is_granted;
}

void metaspace_give_back(size_t bytes) {
    pthread_mutex_lock(&lock);
    account.taken[WHOLE] = max_i64(account.taken[WHOLE] - (int64_t)bytes, 0);
    account.reserved[WHOLE] = max_i64(account.reserved[WHOLE] - (int64_t)bytes, 0);
    pthread_mutex_unlock(&lock);
}
