#include "agent/api/java.h"

#include "agent/api/recording_control.h"
#include "agent/base/log.h"
#include "agent/control/bootstrap.h"
#include "agent/counters/java_clients.h"
#include "agent/counters/java_metrics.h"
#include "agent/hotspot/jvm.h"
#include "agent/model/tags.h"
#include "agent/probes/slow_scopes.h"
#include "include/sampler.h"

enum { PROTOCOL = 1, NAME_BYTES = 1024 };

#define BAD_ARGUMENT "java/lang/IllegalArgumentException"
#define BAD_STATE "java/lang/IllegalStateException"

/* JNI takes modified UTF-8, which has no characters of four bytes, so those become question marks.
 */
static void throw_new(JNIEnv *jni, const char *name, struct error err) {
    for (unsigned char *at = (unsigned char *)err.text; *at; at++)
        if (*at >= 0xf0)
            for (*at = '?'; (at[1] & 0xc0) == 0x80;)
                *++at = '?';
    jclass type = (*jni)->FindClass(jni, name);
    if (type)
        (*jni)->ThrowNew(jni, type, err.text);
}

static void JNICALL add_level(JNIEnv *jni, jclass type, jint client, jint level, jobject buffer) {
    (void)type;
    java_clients_add_level(jni, client, (unsigned)level, buffer);
}

static void JNICALL add_tag(JNIEnv *jni, jclass type, jint client, jint tag, jstring name) {
    (void)type;
    char text[NAME_BYTES];
    jvm_string_text(jni, name, text, sizeof text);
    if (tag > 0 && tag <= TAG_LIMIT)
        context_tables[client].tags[tag] = tags_add(text);
}

/* `is_late` says that the application made the metric before the agent was loaded, so there is no
 * caller left to throw to. */
static void JNICALL add_metric(JNIEnv *jni, jclass type, jint client, jint number, jstring name,
                               jint kind, jint unit, jboolean is_late) {
    (void)type;
    struct metric_spec spec = {.kind = (enum metric_kind)kind, .unit = (enum perf_unit)unit};
    struct error err;
    jvm_string_text(jni, name, spec.name, sizeof spec.name);
    if (java_clients_add_metric(client, (unsigned)number, &spec, &err))
        return;
    if (is_late)
        log_warning("%s (it is not recorded)", err.text);
    else
        throw_new(jni, BAD_ARGUMENT, err);
}

static void JNICALL end_slow_scope(JNIEnv *jni, jclass type, jint client, jint tag, jlong high,
                                   jlong low, jlong span, jlong start, jlong nanos) {
    (void)jni, (void)type;
    if (client < 0) /* The client is still registering, and does not know its number yet. */
        return;
    struct context context = {{(uint64_t)high, (uint64_t)low, (uint64_t)span},
                              context_tables[client].tags[tag]};
    slow_scopes_end(&context, start, nanos);
}

static void JNICALL control_or_throw(JNIEnv *jni, jclass type, jint verb, jbyteArray argument) {
    (void)type;
    JavaVM *java_vm;
    struct error err;
    jbyte *text = (*jni)->GetByteArrayElements(jni, argument, NULL);
    if (!text || (*jni)->GetJavaVM(jni, &java_vm) != JNI_OK)
        return;
    int code = recording_control_run(java_vm, (enum control_verb)verb, (const char *)text, &err);
    (*jni)->ReleaseByteArrayElements(jni, argument, text, JNI_ABORT);
    if (code != SAMPLER_OK)
        throw_new(jni,
                  code == SAMPLER_BAD_ARGUMENT ? BAD_ARGUMENT
                  : code == SAMPLER_BAD_FILE   ? "java/io/IOException"
                                               : BAD_STATE,
                  err);
}

typedef jint JNICALL linker(JNIEnv *jni, jclass type, jint protocol);

/* Registers a copy of the Java API, and returns its number as a client. It is exported because the
 * JVM looks for native methods in agents' libraries too. */
JNIEXPORT linker Java_sampler_Agent_link;

JNIEXPORT jint JNICALL Java_sampler_Agent_link(JNIEnv *jni, jclass type, jint protocol) {
    static const JNINativeMethod methods[] = {
        {"addLevel", "(IILjava/nio/ByteBuffer;)V", (void *)add_level},
        {"addTag", "(IILjava/lang/String;)V", (void *)add_tag},
        {"addMetric", "(IILjava/lang/String;IIZ)V", (void *)add_metric},
        {"endSlowScope", "(IIJJJJJ)V", (void *)end_slow_scope},
        /* Jars of every version call it by this name. */
        {"steer", "(I[B)V", (void *)control_or_throw},
    };
    /* If the process has several copies of this library, the first to be loaded serves them all. */
    linker *first = (linker *)bootstrap_find_in_first_copy(__func__);
    if (first)
        return first(jni, type, protocol);
    struct error err;
    int client = -1;
    if (protocol > PROTOCOL)
        error_set(&err,
                  "sampler.jar is newer than the agent, " SAMPLER_VERSION "; load the jar's own");
    else if ((*jni)->RegisterNatives(jni, type, methods, sizeof methods / sizeof *methods) ==
                 JNI_OK &&
             (!java_metrics_prepare(jni) || (client = java_clients_add(jni, type)) < 0))
        error_set(&err,
                  "over the limit of %d class loaders with a sampler.jar of their own; put it "
                  "in one that they share",
                  CONTEXT_TABLES - 1);
    if (client < 0 && !(*jni)->ExceptionCheck(jni)) {
        LOG_WARNING_ONCE("%s", err.text);
        throw_new(jni, BAD_STATE, err);
    }
    return client;
}

bool java_bind(JNIEnv *jni, jclass type) {
    static const JNINativeMethod link = {"link", "(I)I", (void *)Java_sampler_Agent_link};
    if (!jvm_class_is(type, "Lsampler/Agent;"))
        return false;
    bool is_bound = (*jni)->RegisterNatives(jni, type, &link, 1) == JNI_OK;
    if (!is_bound)
        (*jni)->ExceptionClear(jni);
    return is_bound;
}
