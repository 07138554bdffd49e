#include "agent/calls/stack_traces.h"

#include "agent/calls/helper.h"
#include "agent/hotspot/java_call.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/layout.h"

/* While it reads a stack, HotSpot takes about 5 kB for each frame. */
enum { GROUP = 256, USUAL_DEPTH = 256, DEPTH_STEP = 4, MAX_DEPTH = 4096 };

#define CONTAINER "jdk/internal/vm/ThreadContainer"
#define RETURNS_STREAM "()Ljava/util/stream/Stream;"

/* Calls the container's method `name`, which returns a stream, and appends a local reference to
 * each element. Unless `type` is NULL, only instances of it are appended. */
static bool append_stream(JNIEnv *jni, jobject container, const char *name, jclass type,
                          struct buffer *out) {
    jobject stream = java_call(jni, container, name, RETURNS_STREAM).l;
    jobjectArray array = java_call(jni, stream, "toArray", "()[Ljava/lang/Object;").l;
    jsize count = !java_call_failed(jni) && array ? (*jni)->GetArrayLength(jni, array) : 0;
    jvm_allow_references(jni, count);
    for (jsize i = 0; i < count; i++) {
        jobject element = (*jni)->GetObjectArrayElement(jni, array, i);
        if (!type || (*jni)->IsInstanceOf(jni, element, type))
            buffer_append(out, &element, sizeof(jobject));
        else
            (*jni)->DeleteLocalRef(jni, element);
    }
    (*jni)->DeleteLocalRef(jni, stream);
    (*jni)->DeleteLocalRef(jni, array);
    return array && !out->failed;
}

/* Returns NULL if the containers do not know all threads, as with -Djdk.trackAllThreads=false. */
static jobject find_root_container(JNIEnv *jni) {
    jclass type = (*jni)->FindClass(jni, CONTAINER "s");
    jobject root = java_call_static(jni, type, "trackAllThreads", "()Z").z
                       ? java_call_static(jni, type, "root", "()L" CONTAINER ";").l
                       : NULL;
    return java_call_failed(jni) ? NULL : root;
}

/* JVMTI lists no virtual threads. This walks the thread containers, as the JDK's thread dumps
 * do. */
static bool list_virtual_threads(JNIEnv *jni, struct buffer *threads) {
    jint status = 0;
    jclass type = helper_find_class(jni, "java.lang.VirtualThread", NULL);
    if (!type || (*jvm.ti)->GetClassStatus(jvm.ti, type, &status) != JVMTI_ERROR_NONE)
        return false;
    if (!(status & JVMTI_CLASS_STATUS_INITIALIZED))
        return true;
    struct buffer containers = {0};
    jobject root = find_root_container(jni);
    buffer_append(&containers, &root, sizeof(jobject));
    bool is_whole = !containers.failed;
    for (size_t i = 0; is_whole && i < containers.size / sizeof(jobject); i++) {
        jobject container = ((jobject *)containers.data)[i];
        is_whole = append_stream(jni, container, "threads", type, threads) &&
                   append_stream(jni, container, "children", NULL, &containers);
    }
    buffer_free(&containers);
    return is_whole;
}

bool stack_traces_list_threads(JNIEnv *jni, struct buffer *threads) {
    jint count;
    jthread *platform;
    bool is_whole = !vm.has_virtual_threads || list_virtual_threads(jni, threads);
    if ((*jvm.ti)->GetAllThreads(jvm.ti, &count, &platform) != JVMTI_ERROR_NONE)
        return false;
    jvm_allow_references(jni, count);
    buffer_append(threads, platform, (size_t)count * sizeof(jthread));
    (*jvm.ti)->Deallocate(jvm.ti, (unsigned char *)platform);
    return is_whole && !threads->failed;
}

/* For a list of one thread HotSpot takes another path, which gives neither a trace nor an error if
 * the thread is ending. So a single thread is listed twice. */
static jvmtiStackInfo *get_traces(const jthread *threads, size_t count, jint depth) {
    const jthread twice[] = {*threads, *threads};
    jvmtiStackInfo *traces = NULL;
    jvmtiError error = (*jvm.ti)->GetThreadListStackTraces(
        jvm.ti, count == 1 ? 2 : (jint)count, count == 1 ? twice : threads, depth, &traces);
    return error == JVMTI_ERROR_NONE ? traces : NULL;
}

/* Each run of threads whose stacks fill `depth` is read again, with a greater depth. */
static bool take_range(const jthread *threads, size_t first, size_t end, jint depth,
                       stack_trace_taker *take, void *context) {
    size_t group = depth <= USUAL_DEPTH * DEPTH_STEP ? GROUP : 1;
    bool is_whole = depth <= MAX_DEPTH;
    for (size_t count; is_whole && first < end; first += count) {
        count = end - first < group ? end - first : group;
        jvmtiStackInfo *traces = get_traces(threads + first, count, depth);
        is_whole = traces != NULL;
        for (size_t i = 0, deep = 0; is_whole && i <= count; i++) {
            if (i < count && traces[i].frame_count == depth) {
                deep++;
                continue;
            }
            is_whole = !deep || take_range(threads, first + i - deep, first + i, depth * DEPTH_STEP,
                                           take, context);
            deep = 0;
            if (i < count)
                take(context, first + i, &traces[i]);
        }
        (*jvm.ti)->Deallocate(jvm.ti, (unsigned char *)traces);
    }
    return is_whole;
}

bool stack_traces_take(const jthread *threads, size_t count, stack_trace_taker *take,
                       void *context) {
    return take_range(threads, 0, count, USUAL_DEPTH, take, context);
}
