#include "agent/calls/transform.h"

#include "agent/base/log.h"
#include "agent/bytecode/rewrite.h"
#include "agent/calls/classes.h"
#include "agent/calls/helper.h"
#include "agent/calls/hot_swaps.h"
#include "agent/calls/intrinsics.h"
#include "agent/calls/metaspace.h"
#include "agent/calls/pattern.h"
#include "agent/calls/retransform.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/layout.h"
#include <classfile_constants.h>
#include <pthread.h>
#include <string.h>

enum { NAME_SIZE = CLASSES_NAME_SIZE };

static const char no_memory[] = "there was no memory to rewrite it";

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct plan current_plan;
static uint64_t matched[PURPOSES];

bool plan_may_match(const struct plan *plan, const char *holder) {
    return pattern_may_match(plan->globs[PURPOSE_COUNT], holder) ||
           pattern_may_match(plan->globs[PURPOSE_TIME], holder);
}

struct plan transform_plan(void) {
    pthread_mutex_lock(&lock);
    struct plan plan = current_plan;
    pthread_mutex_unlock(&lock);
    return plan;
}

void transform_set_plan(const struct plan *plan) {
    pthread_mutex_lock(&lock);
    unsigned number = current_plan.number + 1;
    current_plan = *plan;
    current_plan.number = number;
    memset(matched, 0, sizeof matched);
    pthread_mutex_unlock(&lock);
}

uint64_t transform_matched(enum purpose purpose) {
    pthread_mutex_lock(&lock);
    uint64_t bits = matched[purpose];
    pthread_mutex_unlock(&lock);
    return bits;
}

void transform_add_matched(const struct plan *plan, enum purpose purpose, uint64_t bits) {
    pthread_mutex_lock(&lock);
    matched[purpose] |= current_plan.number == plan->number ? bits : 0;
    pthread_mutex_unlock(&lock);
}

/* JDK 8 also passes to the hook the classes that it generates for lambdas and method handles, and
 * those could not be restored. Nothing is lost: a lambda's body is a method of the enclosing
 * class. */
bool transform_takes(const char *name) {
    return *name != '[' && strcmp(name, HELPER_CLASS) != 0 && !strstr(name, "$$Lambda") &&
           strcmp(name, "jdk/internal/vm/SamplerCheck") != 0 &&
           strncmp(name, "sampler/boot/", strlen("sampler/boot/")) != 0 &&
           strncmp(name, "java/lang/invoke/LambdaForm$", strlen("java/lang/invoke/LambdaForm$")) !=
               0;
}

struct job {
    JNIEnv *jni;
    jobject loader;
    const char *name;
    struct plan plan;
    /* NULL until a method matches, unless the class has an entry already. */
    struct counted_class *entry;
    enum purpose purpose; /* That of the pass which is under way. */
    uint64_t matched[PURPOSES];
    bool sees_helper, is_swapped, has_helper_calls;
};

static void copy_text(char *out, size_t size, struct utf8 text) {
    snprintf(out, size, "%.*s", (int)text.length, text.bytes);
    jvm_to_standard_utf8(out);
}

static int32_t choose(void *context, const struct method_view *view) {
    struct job *job = context;
    char name[NAME_SIZE], descriptor[4 * NAME_SIZE];
    copy_text(name, sizeof name, view->name);
    job->has_helper_calls |= view->calls_helper;
    uint64_t bits = pattern_match(job->plan.globs[job->purpose], job->name, name);
    if (!bits)
        return -1;
    if (!job->matched[PURPOSE_COUNT] && !job->matched[PURPOSE_TIME])
        job->sees_helper = helper_is_seen_by(job->jni, job->loader);
    job->matched[job->purpose] |= bits;
    copy_text(descriptor, sizeof descriptor, view->descriptor);
    bool is_intrinsic =
        view->intrinsic_candidate || (vm.java_version == 8 && intrinsics_of_jdk8(job->name, name));
    struct counted_method method = {
        job->name, name, descriptor, view->access,
        .skipped = view->access & JVM_ACC_NATIVE ? methods_native_reason
                   : is_intrinsic                ? methods_intrinsic_reason
                   : !job->sees_helper           ? "its class loader hides classes of java.lang"
                   : job->is_swapped && !view->calls_helper ? HOT_SWAPS_REASON
                                                            : NULL};
    if (!job->entry)
        job->entry = classes_find(job->jni, job->name, job->loader, true);
    int32_t number = job->entry ? method_table_select(purposes[job->purpose].table,
                                                      &job->entry->methods[job->purpose], &method)
                                : -1;
    if (number < 0 && job->purpose == PURPOSE_COUNT)
        LOG_WARNING_ONCE("calls: there is no room to count %s.%s and later methods; raise the "
                         "memory option, or count fewer",
                         job->name, name);
    else if (number < 0)
        LOG_WARNING_ONCE("latency: there is no room to time %s.%s and later methods; raise the "
                         "memory option, or time fewer",
                         job->name, name);
    /* A method can call the helper already, if another agent has redefined the class with code that
     * it saw rewritten. */
    return method.skipped || view->calls_helper ? -1 : number;
}

static void refuse(void *context, int32_t number, enum refusal why) {
    static const char *const reasons[] = {
        [REFUSAL_NATIVE] = methods_native_reason,
        [REFUSAL_TOO_LARGE] = "it would be too large for a class file",
        [REFUSAL_POOL_FULL] = "its class's constant pool is full",
        [REFUSAL_MALFORMED] = "its code is malformed",
        [REFUSAL_HUGE] = "it would be too large for the JIT compiler",
        [REFUSAL_EMPTY_FINALIZER] = methods_finalizer_reason,
    };
    method_table_skip(purposes[((struct job *)context)->purpose].table, number, reasons[why]);
}

/* Gives the new class file to the JVM. Returns NULL, or the reason why it could not. */
static const char *hand_over(const struct job *job, const struct buffer *code, size_t metaspace,
                             jint *new_size, unsigned char **new_bytes) {
    if (!metaspace_take(job->jni, metaspace))
        return METASPACE_REASON;
    job->entry->metaspace += metaspace;
    if ((*jvm.ti)->Allocate(jvm.ti, (jlong)code->size, new_bytes) != JVMTI_ERROR_NONE)
        return no_memory;
    memcpy(*new_bytes, code->data, code->size);
    *new_size = (jint)code->size;
    return NULL;
}

/* `newer_java` is from rewrite_newer_java. */
static void list_unreadable(struct job *job, int newer_java) {
    const char *reason = newer_java ? "its class file is newer than sampler knows"
                                    : "its class file cannot be parsed";
    job->entry = classes_find(job->jni, job->name, job->loader, true);
    for (int i = 0; job->entry && i < PURPOSES; i++)
        if (pattern_may_match(job->plan.globs[i], job->name))
            method_table_select(purposes[i].table, &job->entry->methods[i],
                                &(struct counted_method){job->name, "*", "()V", .skipped = reason});
    if (newer_java)
        LOG_WARNING_ONCE("%s: %s is compiled for Java %d, which sampler " SAMPLER_VERSION " cannot "
                         "rewrite; compile it with --release %d, or use a newer sampler",
                         purposes[job->purpose].option, job->name, newer_java, NEWEST_JAVA);
    else
        LOG_WARNING_ONCE("%s: the class file of %s cannot be parsed, so it is left alone",
                         purposes[job->purpose].option, job->name);
}

/* Counting comes first, so that it sees none of the jumps that timing may add. */
static enum rewritten rewrite(struct job *job, const uint8_t *bytes, size_t size,
                              struct buffer *out) {
    struct rewrite_plan plan = {HELPER_CLASS, job->plan.is_sync ? HELPER_CHECK : HELPER_COUNT,
                                choose, refuse, .context = job};
    for (plan.purpose = 0; plan.purpose < PURPOSES; plan.purpose++) {
        if (!pattern_may_match(job->plan.globs[plan.purpose], job->name))
            continue;
        job->purpose = plan.purpose;
        struct buffer next = {0};
        enum rewritten result = rewrite_class(out->size ? out->data : bytes,
                                              out->size ? out->size : size, &plan, &next);
        buffer_free(result == REWRITTEN ? out : &next);
        if (result == REWRITTEN)
            *out = next;
        else if (result != REWRITE_UNCHANGED)
            return result;
    }
    return out->size ? REWRITTEN : REWRITE_UNCHANGED;
}

void JNICALL transform_class(jvmtiEnv *ti, JNIEnv *jni, jclass redefined, jobject loader,
                             const char *name, jobject domain, jint size,
                             const unsigned char *bytes, jint *new_size,
                             unsigned char **new_bytes) {
    (void)ti, (void)domain;
    if (retransform_take_sentinel(jni, name, new_size, new_bytes))
        return;
    char holder[NAME_SIZE];
    struct utf8 own = {name, name ? strlen(name) : 0};
    if ((!name && !rewrite_class_name(bytes, (size_t)size, &own)) || own.length >= sizeof holder)
        return;
    copy_text(holder, sizeof holder, own);
    struct job job = {jni, loader, holder, transform_plan(), .entry = NULL};
    if (!transform_takes(holder))
        return;
    bool is_loaded = classes_is_redefined(redefined, name);
    if (is_loaded) {
        job.entry = classes_find(jni, holder, loader, false);
        job.is_swapped = hot_swaps_has(jni, redefined, job.entry);
    }

    struct buffer out = {0};
    enum rewritten result = rewrite(&job, bytes, (size_t)size, &out);
    const char *failure = result == REWRITE_NO_MEMORY ? no_memory : NULL;
    if (result == REWRITTEN) {
        /* A batch of ours has had its Metaspace granted already. */
        size_t metaspace = is_loaded && retransform_is_ours(jni)
                               ? 0
                               : metaspace_of_loading(loader, (size_t)size, out.size);
        failure = hand_over(&job, &out, metaspace, new_size, new_bytes);
    }
    buffer_free(&out);
    if (result == REWRITE_UNREADABLE)
        list_unreadable(&job, rewrite_newer_java(bytes, (size_t)size));
    if (job.entry) {
        purposes_deselect_rest(job.entry->methods, failure);
        job.entry->was_offered_code = (result == REWRITTEN && !failure) || job.has_helper_calls;
        if (job.entry->was_offered_code)
            job.entry->is_rewritten = true;
        if (!is_loaded)
            job.entry->is_known = true;
        job.entry->plan = job.plan.number;
    }
    for (int i = 0; i < PURPOSES; i++)
        transform_add_matched(&job.plan, i, job.matched[i]);
}
