#include "agent/counters/publish.h"

#include "agent/capture/peek.h"
#include "agent/counters/metrics.h"
#include "agent/health.h"
#include "agent/hotspot/layout.h"
#include "agent/log.h"

/* Where each value lies. */
static void *of_metrics[METRIC_LIMIT], *of_health[HEALTH_FIELD_COUNT];
static bool is_text_of[METRIC_LIMIT], is_full;

static uintptr_t memory_start(void) {
    return layout_has(vm.perf_start) && layout_has(vm.perf_end) ? peek(vm.perf_start) : 0;
}

void publish_copy(struct buffer *copy) {
    uintptr_t start = memory_start();
    size_t size = start ? peek(vm.perf_end) - start : 0;
    buffer_clear(copy);
    if (size && buffer_reserve(copy, size) && peek_bytes(copy->data, start, size))
        copy->size = size;
}

/* HotSpot searches its list of entries without a lock, and crashes if another thread makes the
 * list grow meanwhile. The JDK adds its own while it loads the application's first class, in the
 * initialiser of this class. FindClass runs that, or waits until it has run. */
static void await_own_entries_of_jdk(JNIEnv *jni) {
    (*jni)->FindClass(jni, vm.java_version == 8 ? "sun/misc/PerfCounter$CoreCounters"
                                                : "jdk/internal/perf/PerfCounter$CoreCounters");
    (*jni)->ExceptionClear(jni);
}

/* These are native methods, which need nothing of their object. */
static jobject create(JNIEnv *jni, const struct perf_entry *entry) {
    await_own_entries_of_jdk(jni);
    jclass type =
        (*jni)->FindClass(jni, vm.java_version == 8 ? "sun/misc/Perf" : "jdk/internal/perf/Perf");
    jobject perf = type ? (*jni)->AllocObject(jni, type) : NULL;
    jstring name = perf ? (*jni)->NewStringUTF(jni, entry->name) : NULL;
    jmethodID method = !name ? NULL
                       : entry->text
                           ? (*jni)->GetMethodID(jni, type, "createByteArray",
                                                 "(Ljava/lang/String;II[BI)Ljava/nio/ByteBuffer;")
                           : (*jni)->GetMethodID(jni, type, "createLong",
                                                 "(Ljava/lang/String;IIJ)Ljava/nio/ByteBuffer;");
    if (!method || !entry->text)
        return method ? (*jni)->CallObjectMethod(jni, perf, method, name, entry->kind, entry->unit,
                                                 (jlong)entry->value)
                      : NULL;
    /* A constant's entry is only as long as its first value, but a redeployed application can have
     * a longer one. The length leaves out the NUL. */
    jbyte room[METRIC_TEXT_SIZE] = {0};
    memset(room, ' ', sizeof room - 1);
    jbyteArray first = (*jni)->NewByteArray(jni, sizeof room);
    if (!first)
        return NULL;
    (*jni)->SetByteArrayRegion(jni, first, 0, sizeof room, room);
    return (*jni)->CallObjectMethod(jni, perf, method, name, entry->kind, entry->unit, first,
                                    METRIC_TEXT_SIZE - 1);
}

/* NULL unless it is where jstat sees it: with no room there, the JVM silently takes the C heap. */
static void *add_entry(JNIEnv *jni, const struct perf_entry *entry) {
    if (is_full || (*jni)->PushLocalFrame(jni, 8) != JNI_OK) {
        (*jni)->ExceptionClear(jni);
        return NULL;
    }
    jobject buffer = create(jni, entry);
    void *place =
        (*jni)->ExceptionCheck(jni) || !buffer ? NULL : (*jni)->GetDirectBufferAddress(jni, buffer);
    (*jni)->ExceptionClear(jni);
    (*jni)->PopLocalFrame(jni, NULL);
    is_full = place && ((uintptr_t)place < memory_start() || (uintptr_t)place >= peek(vm.perf_end));
    if (is_full)
        log_warning(
            "the JVM's PerfData is full, so jstat will not see %s or later counters; they are "
            "still recorded. Raise -XX:PerfDataMemorySize",
            entry->name);
    return is_full ? NULL : place;
}

static void write_value(JNIEnv *jni, void **place, const struct perf_entry *entry) {
    if (!*place && !(*place = add_entry(jni, entry)))
        return;
    if (!entry->text)
        atomic_store_explicit((_Atomic int64_t *)*place, entry->value, memory_order_relaxed);
    else if (strcmp(*place, entry->text) != 0)
        strncpy(*place, entry->text, METRIC_TEXT_SIZE - 1);
}

void publish_all(JNIEnv *jni) {
    static bool has_said;
    if (!memory_start()) {
        if (metrics_total() && !has_said)
            log_notice("the JVM has no PerfData (-XX:-UsePerfData), so jstat will not see the "
                       "counters; they are still recorded");
        has_said |= metrics_total() > 0;
        return;
    }
    struct perf_entry entry;
    for (int field = 0; field < HEALTH_FIELD_COUNT; field++) {
        entry = health_entry((enum health_field)field);
        write_value(jni, &of_health[field], &entry);
    }
    for (unsigned i = 0; i < metrics_total(); i++) {
        char room[METRIC_TEXT_SIZE];
        if (!metrics_get(metrics_at(i), &entry, room))
            continue;
        if (!of_metrics[i])
            is_text_of[i] = entry.text != NULL;
        if (is_text_of[i] == (entry.text != NULL))
            write_value(jni, &of_metrics[i], &entry);
    }
}
