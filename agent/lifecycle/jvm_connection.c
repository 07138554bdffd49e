#include "agent/lifecycle/jvm_connection.h"

#include "agent/hotspot/jvm.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/layout_check.h"
#include "agent/hotspot/monitor_check.h"
#include "agent/lifecycle/jvmti_events.h"
#include "agent/unwind/chunk_check.h"
#include "agent/unwind/frame_check.h"
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>

/* In older JDKs, JNI_GetCreatedJavaVMs also lists a JVM that is still starting (JDK-8308341). */
enum { FIRST_JAVA_TO_LIST_ONLY_STARTED_VMS = 21 };
enum { START_TIMEOUT_MILLIS = 10000 };

/* The holder of complete_lock calls the JVM. The holder of `lock` does not. */
static pthread_mutex_t complete_lock = PTHREAD_MUTEX_INITIALIZER, lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
    jvmtiEventVMInit on_init;
    jvmtiEventVMDeath on_death;
    struct error refusal; /* Empty unless the JVM cannot be sampled. */
    bool can_walk;
    atomic_bool has_events, is_initialised, is_complete;
} connection;

static bool refuse_permanently(const struct error *why) {
    pthread_mutex_lock(&lock);
    connection.refusal = *why;
    pthread_mutex_unlock(&lock);
    return false;
}

static bool refuse_for_now(struct error *err) {
    return error_set(err, "the JVM is starting or exiting; try again");
}

bool jvm_connection_is_possible(struct error *err) {
    pthread_mutex_lock(&lock);
    bool is_possible = !connection.refusal.text[0];
    if (!is_possible)
        *err = connection.refusal;
    pthread_mutex_unlock(&lock);
    return is_possible;
}

bool jvm_connection_load(JavaVM *java_vm, jvmtiEventVMInit on_init, jvmtiEventVMDeath on_death,
                         struct error *err) {
    pthread_mutex_lock(&lock);
    if (!jvm.vm) {
        connection.on_init = on_init;
        connection.on_death = on_death;
        jvm_load(java_vm, &connection.refusal);
    }
    pthread_mutex_unlock(&lock);
    return jvm_connection_is_possible(err);
}

/* An attach can come between the OnLoad phase and the live phase. GetEnv then fails with
 * JNI_EDETACHED, so it is retried. */
static bool get_environment(struct error *err) {
    for (int i = 0; !connection.has_events && i < START_TIMEOUT_MILLIS; i++) {
        jint result = (*jvm.vm)->GetEnv(jvm.vm, (void **)&jvm.ti, JVMTI_VERSION_1_2);
        if (result == JNI_EDETACHED) {
            poll(NULL, 0, 1);
        } else if (result == JNI_OK) {
            jvmti_events_connect(connection.on_init, connection.on_death);
            connection.has_events = true;
        } else {
            error_set(err, "this JVM has no JVMTI; use a full HotSpot JVM");
            return refuse_permanently(err);
        }
    }
    return connection.has_events || refuse_for_now(err);
}

bool jvm_connection_expect_init(bool is_needed) {
    struct error err;
    bool can_do_without = vm.java_version >= FIRST_JAVA_TO_LIST_ONLY_STARTED_VMS && vm.list_jvms;
    if (jvm_connection_is_possible(&err) && (is_needed || !can_do_without))
        get_environment(&err);
    return connection.has_events;
}

bool jvm_connection_has_events(void) { return connection.has_events; }

void jvm_connection_note_initialised(void) { connection.is_initialised = true; }

static bool is_initialised(void) {
    jint (*list)(JavaVM **, jsize, jsize *) = vm.list_jvms;
    jsize count = 0;
    if (!connection.is_initialised && !connection.has_events && list &&
        list(&(JavaVM *){NULL}, 1, &count) == JNI_OK && count > 0)
        connection.is_initialised = true;
    return connection.is_initialised;
}

static bool prepare_walks(struct error *err) {
    pthread_mutex_lock(&lock);
    if (!connection.can_walk && !connection.refusal.text[0])
        connection.can_walk = jvm_prepare_walks(&connection.refusal);
    pthread_mutex_unlock(&lock);
    return jvm_connection_is_possible(err);
}

bool jvm_connection_await(struct error *err) {
    if (!jvm_connection_is_possible(err))
        return false;
    for (int i = 0; !is_initialised(); i++) {
        if (i == START_TIMEOUT_MILLIS)
            return refuse_for_now(err);
        poll(NULL, 0, 1);
    }
    return prepare_walks(err);
}

/* These checks define classes, start a thread and wait for the compilers. That is too much to ask
 * of every JVM. */
static bool check_newer(JNIEnv *jni, struct error *err) {
    enum { LOCAL_REFERENCES = 64 };
    if ((*jni)->PushLocalFrame(jni, LOCAL_REFERENCES) != JNI_OK) {
        (*jni)->ExceptionClear(jni);
        return error_set(err, "the JVM is out of memory; give it more");
    }
    bool has_passed = frame_check(jni, err);
    if (has_passed) {
        monitor_check(jni);
        chunk_check(jni);
    }
    (*jni)->PopLocalFrame(jni, NULL);
    return has_passed;
}

static bool inspect(JNIEnv *jni, struct error *err) {
    return prepare_walks(err) && jvm_inspect(jni, err) && layout_check(jni, err) &&
           (!layout_is_newer() || check_newer(jni, err));
}

bool jvm_connection_needs_check(void) { return layout_is_newer() && !connection.is_complete; }

bool jvm_connection_complete(JNIEnv *jni, struct error *err) {
    jvmtiPhase phase = JVMTI_PHASE_DEAD;
    pthread_mutex_lock(&complete_lock);
    if (!connection.is_complete && jvm_connection_is_possible(err) && get_environment(err)) {
        (*jvm.ti)->GetPhase(jvm.ti, &phase);
        connection.is_complete = phase == JVMTI_PHASE_LIVE
                                     ? inspect(jni, err) || refuse_permanently(err)
                                     : refuse_for_now(err);
    }
    pthread_mutex_unlock(&complete_lock);
    return connection.is_complete;
}

/* The agent's thread group is known only once the connection is complete. So the first thread
 * attaches, completes the connection, detaches, and attaches again. */
JNIEnv *jvm_connection_attach(const char *name, struct error *err) {
    bool was_complete = connection.is_complete;
    JNIEnv *jni = jvm_attach(name);
    if (!jni)
        error_set(err, "the JVM would not take another thread, as its heap is full or it is "
                       "exiting; try again, and next time start it with -agentpath");
    if (!jni || was_complete)
        return jni;
    bool is_complete = jvm_connection_complete(jni, err);
    (*jvm.vm)->DetachCurrentThread(jvm.vm);
    return is_complete ? jvm_connection_attach(name, err) : NULL;
}
