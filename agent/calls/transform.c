#include "agent/calls/transform.h"

#include "agent/bytecode/rewrite.h"
#include "agent/calls/classes.h"
#include "agent/calls/helper.h"
#include "agent/calls/intrinsics.h"
#include "agent/calls/pattern.h"
#include "agent/calls/retransform.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/layout.h"
#include "agent/log.h"
#include <classfile_constants.h>
#include <pthread.h>
#include <string.h>

enum { NAME_SIZE = 1024 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct plan present;
static uint64_t matched;

struct plan transform_plan(void) {
    pthread_mutex_lock(&lock);
    struct plan plan = present;
    pthread_mutex_unlock(&lock);
    return plan;
}

void transform_set_plan(const char *globs, bool is_sync) {
    pthread_mutex_lock(&lock);
    present.number++;
    present.is_sync = is_sync;
    snprintf(present.globs, sizeof present.globs, "%s", globs);
    matched = 0;
    pthread_mutex_unlock(&lock);
}

uint64_t transform_matched(void) {
    pthread_mutex_lock(&lock);
    uint64_t bits = matched;
    pthread_mutex_unlock(&lock);
    return bits;
}

/* JDK 8 also shows the classes that it spins for lambdas and method handles, and they could not be
 * restored. A lambda's body is a method of the class around it. */
bool transform_takes(const char *name) {
    return *name != '[' && strcmp(name, HELPER_CLASS) != 0 && !strstr(name, "$$Lambda") &&
           strncmp(name, "sampler/boot/", strlen("sampler/boot/")) != 0 &&
           strncmp(name, "java/lang/invoke/LambdaForm$", strlen("java/lang/invoke/LambdaForm$")) !=
               0;
}

struct job {
    JNIEnv *jni;
    jobject loader;
    const char *name;
    struct plan plan;
    struct counted_class *entry; /* NULL until a method matches, unless one has before. */
    uint64_t matched;
    bool sees_helper;
};

static void copy_text(char *out, size_t size, struct utf8 text) {
    snprintf(out, size, "%.*s", (int)text.length, text.bytes);
    jvm_mend_text(out);
}

static int32_t choose(void *context, const struct method_view *view) {
    struct job *job = context;
    char name[NAME_SIZE], descriptor[4 * NAME_SIZE];
    copy_text(name, sizeof name, view->name);
    uint64_t bits = pattern_match(job->plan.globs, job->name, name);
    if (!bits)
        return -1;
    if (!job->matched)
        job->sees_helper = helper_is_seen_by(job->jni, job->loader);
    job->matched |= bits;
    copy_text(descriptor, sizeof descriptor, view->descriptor);
    bool is_intrinsic =
        view->intrinsic_candidate || (vm.java_version == 8 && intrinsics_of_jdk8(job->name, name));
    struct counted method = {job->name, name, descriptor, view->access,
                             .skipped = view->access & JVM_ACC_NATIVE ? "it is native"
                                        : is_intrinsic ? "the JVM may replace it by an intrinsic"
                                        : !job->sees_helper
                                            ? "its class loader hides classes of java.lang"
                                            : NULL};
    if (!job->entry)
        job->entry = classes_find(job->jni, job->name, job->loader, true);
    int32_t number = job->entry ? methods_choose(&job->entry->methods, &method) : -1;
    if (number < 0)
        LOG_WARNING_ONCE("calls: there is no room to count %s.%s and later methods; raise the "
                         "memory option, or count fewer",
                         job->name, name);
    /* Another agent can redefine a class with what it has seen of our work. */
    return method.skipped || view->calls_helper ? -1 : number;
}

static void refuse(void *context, int32_t number, enum refusal why) {
    static const char *const reasons[] = {
        [REFUSAL_NATIVE] = "it is native",
        [REFUSAL_TOO_LARGE] = "it would be too large for a class file",
        [REFUSAL_POOL_FULL] = "its class's constant pool is full",
        [REFUSAL_MALFORMED] = "its code is malformed",
        [REFUSAL_HUGE] = "it would be too large for the JIT compiler",
        [REFUSAL_EMPTY_FINALIZER] = "the JVM would then finalize its objects",
    };
    (void)context;
    methods_skip(number, reasons[why]);
}

void JNICALL transform_class(jvmtiEnv *ti, JNIEnv *jni, jclass redefined, jobject loader,
                             const char *name, jobject domain, jint size,
                             const unsigned char *bytes, jint *new_size,
                             unsigned char **new_bytes) {
    (void)domain;
    if (retransform_spoil_if_stale(jni, redefined, name, new_size, new_bytes))
        return;
    char holder[NAME_SIZE];
    struct utf8 own = {name, name ? strlen(name) : 0};
    if ((!name && !rewrite_class_name(bytes, (size_t)size, &own)) || own.length >= sizeof holder)
        return;
    copy_text(holder, sizeof holder, own);
    struct job job = {jni, loader, holder, transform_plan(), .entry = NULL};
    if (!transform_takes(holder))
        return;
    if (redefined)
        job.entry = classes_find(jni, holder, loader, false);

    struct buffer out = {0};
    struct rewrite_plan plan = {HELPER_CLASS, job.plan.is_sync ? HELPER_CHECK : HELPER_COUNT,
                                choose, refuse, &job};
    enum rewritten result = pattern_may_match(job.plan.globs, holder)
                                ? rewrite_class(bytes, (size_t)size, &plan, &out)
                                : REWRITE_UNCHANGED;
    if (result == REWRITTEN && (*ti)->Allocate(ti, (jlong)out.size, new_bytes) != JVMTI_ERROR_NONE)
        result = REWRITE_NO_MEMORY;
    if (result == REWRITTEN) {
        memcpy(*new_bytes, out.data, out.size);
        *new_size = (jint)out.size;
    }
    buffer_free(&out);
    if (result == REWRITE_UNREADABLE && (job.entry = classes_find(jni, holder, loader, true)))
        methods_choose(
            &job.entry->methods,
            &(struct counted){holder, "*", "()V", .skipped = "its class file cannot be parsed"});
    if (result == REWRITE_UNREADABLE)
        LOG_WARNING_ONCE("calls: the class file of %s cannot be parsed, so it is left alone",
                         holder);
    if (job.entry) {
        methods_leave(&job.entry->methods,
                      result == REWRITE_NO_MEMORY ? "there was no memory to rewrite it" : NULL);
        job.entry->is_rewritten = result == REWRITTEN;
        job.entry->plan = job.plan.number;
    }
    pthread_mutex_lock(&lock);
    matched |= present.number == job.plan.number ? job.matched : 0;
    pthread_mutex_unlock(&lock);
}
