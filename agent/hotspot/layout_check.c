#include "agent/hotspot/layout_check.h"

#include "agent/arch/safe_fetch.h"
#include "agent/hotspot/features.h"
#include "agent/hotspot/flags.h"
#include "agent/hotspot/heap.h"
#include "agent/hotspot/java_call.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/jvmti_method.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/method.h"
#include "agent/hotspot/method_code.h"
#include "agent/hotspot/method_handle.h"
#include "agent/hotspot/zgc.h"
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* It has methods of all kinds and sizes, and many of them have run. */
#define KNOWN_CLASS "java/lang/String"

enum { LOCAL_REFERENCES = 16, TEXT_SIZE = 512, MOST_EXTRA_ID_BITS = 3, ATTEMPTS = 100 };

bool layout_check_refuse(const char *what, struct error *err) {
    return error_set(err,
                     "this JVM is of Java %d, whose %s sampler " SAMPLER_VERSION " cannot read; "
                     "use a newer sampler, or a HotSpot JVM of Java %d to %d",
                     vm.java_version, what, OLDEST_JAVA, NEWEST_JAVA);
}

static void release(void *memory) { (*jvm.ti)->Deallocate(jvm.ti, memory); }

static bool check_thread(void) {
    uintptr_t thread = java_thread_current(), sp = (uintptr_t)__builtin_frame_address(0);
    return java_thread_tid(thread) == syscall(SYS_gettid) &&
           java_thread_state(thread) == THREAD_IN_NATIVE && sp > java_thread_stack_low(thread) &&
           sp < java_thread_stack_high(thread) && !java_thread_wants_monitor(thread);
}

static bool symbol_is(uintptr_t symbol, const char *expected) {
    char text[TEXT_SIZE];
    return method_symbol_text(symbol, text, sizeof text) && strcmp(text, expected) == 0;
}

static bool check_lines(struct method_handle handle, uintptr_t method) {
    jint count = 0;
    jvmtiLineNumberEntry *lines = NULL;
    bool agrees = true;
    (*jvm.ti)->GetLineNumberTable(jvm.ti, method_handle_to_id(handle), &count, &lines);
    for (jint i = 0; i < count; i++) {
        bool is_first_there = i == 0 || lines[i - 1].start_location < lines[i].start_location;
        agrees &= !is_first_there ||
                  method_line(method, (int)lines[i].start_location) == lines[i].line_number;
    }
    release(lines);
    return agrees;
}

static void check_opcodes(struct method_handle handle, uintptr_t method) {
    jint size = 0;
    unsigned char *code = jvmti_method_code(handle, &size);
    if (code && !method_code_agrees(method, code, (size_t)size))
        features_turn_off(FEATURE_OPCODES);
    release(code);
}

static bool check_method(struct method_handle handle) {
    char *name = NULL, *descriptor = NULL;
    uintptr_t method = method_handle_resolve(handle);
    struct method_names names = method_names(method);
    bool agrees = jvmti_method_name(handle, &name, &descriptor) && method_is_valid(method) &&
                  symbol_is(names.holder, KNOWN_CLASS) && symbol_is(names.name, name) &&
                  symbol_is(names.descriptor, descriptor) &&
                  names.modifiers == jvmti_method_modifiers(handle) &&
                  safe_fetch16(safe_fetch(method + vm.method_const) + vm.const_code_size) ==
                      jvmti_method_code_size(handle) &&
                  check_lines(handle, method);
    release(name);
    release(descriptor);
    if (agrees)
        check_opcodes(handle, method);
    return agrees;
}

/* `class` is the Klass of `type`. An id that does not lead to it is taken for a number. */
static bool check_methods(jclass type, uintptr_t class) {
    jint count = 0;
    jmethodID *ids = NULL;
    (*jvm.ti)->AddCapabilities(
        jvm.ti, &(jvmtiCapabilities){.can_get_line_numbers = 1, .can_get_bytecodes = 1});
    (*jvm.ti)->GetClassMethods(jvm.ti, type, &count, &ids);
    bool agrees =
        count > 0 && method_handle_load(method_holder(safe_fetch((uintptr_t)*ids)) != class);
    if (agrees)
        method_handle_note_class(class);
    for (jint i = 0; agrees && i < count; i++)
        agrees = check_method(method_handle_of_id(ids[i]));
    release((void *)ids);
    return agrees;
}

/* Weak references to objects whose contents are known. */
struct objects {
    jweak thread, bytes, array; /* The array's last element is `bytes`. */
    int64_t thread_id;
};

static const jbyte BYTES[] = {11, 22, 33, 44, 55};
enum { ELEMENTS = 3 };

/* JDK 28 has a third bit of flags in a field's id. */
static bool find_field_id_form(uintptr_t thread_object, int64_t thread_id) {
    for (jvm.extra_field_id_bits = 0; jvm.extra_field_id_bits <= MOST_EXTRA_ID_BITS;
         jvm.extra_field_id_bits++)
        if (safe_fetch(thread_object + java_thread_address_offset()) == java_thread_current() &&
            (int64_t)safe_fetch(thread_object + java_thread_id_offset()) == thread_id)
            return true;
    jvm.extra_field_id_bits = 0;
    return false;
}

static bool read_objects(struct heap_reader *heap, const struct objects *known) {
    uintptr_t thread = heap_reference(heap, known->thread);
    uintptr_t bytes = heap_reference(heap, known->bytes);
    uint32_t length;
    jbyte copy[sizeof BYTES];
    return heap_is_object(thread) &&
           heap_root(heap, java_thread_current() + vm.thread_object) == thread &&
           find_field_id_form(thread, known->thread_id) &&
           symbol_is(heap_class_name(bytes), "[B") &&
           safe_fetch_bytes(copy, heap_bytes(bytes, &length), sizeof copy) &&
           length == sizeof copy && memcmp(copy, BYTES, sizeof copy) == 0 &&
           heap_element(heap, heap_reference(heap, known->array), ELEMENTS - 1) == bytes;
}

/* A collection can spoil an attempt. The calls into the JVM wait for the end of its pause. */
static bool check_objects(JNIEnv *jni, jclass type, uintptr_t class) {
    jthread self = NULL;
    (*jvm.ti)->GetCurrentThread(jvm.ti, &self);
    jbyteArray bytes = (*jni)->NewByteArray(jni, sizeof BYTES);
    jobjectArray array =
        bytes ? (*jni)->NewObjectArray(jni, ELEMENTS, (*jni)->GetObjectClass(jni, bytes), NULL)
              : NULL;
    if (java_call_failed(jni) || !array)
        return false;
    (*jni)->SetByteArrayRegion(jni, bytes, 0, sizeof BYTES, BYTES);
    bool agrees = false;
    java_call_failed(jni);
    for (int i = 0; !agrees && i < ATTEMPTS; i++) {
        struct heap_reader heap;
        (*jni)->SetObjectArrayElement(jni, array, ELEMENTS - 1, bytes);
        if (java_call_failed(jni))
            break;
        struct objects known = {(*jni)->NewWeakGlobalRef(jni, self),
                                (*jni)->NewWeakGlobalRef(jni, bytes),
                                (*jni)->NewWeakGlobalRef(jni, array), java_thread_id(jni, self)};
        agrees = heap_begin(&heap) && read_objects(&heap, &known) && heap_is_valid(&heap) &&
                 jvm_class_address(type) == class;
        (*jni)->DeleteWeakGlobalRef(jni, known.thread);
        (*jni)->DeleteWeakGlobalRef(jni, known.bytes);
        (*jni)->DeleteWeakGlobalRef(jni, known.array);
    }
    return agrees;
}

/* The id of a static field points to a JNIid, which begins with the Klass. */
static bool check_all(JNIEnv *jni, struct error *err) {
    if (!check_thread())
        return layout_check_refuse("threads", err);
    jclass type = (*jni)->FindClass(jni, KNOWN_CLASS);
    uintptr_t class =
        type ? safe_fetch((uintptr_t)(*jni)->GetStaticFieldID(jni, type, "serialVersionUID", "J"))
             : 0;
    if (java_call_failed(jni) || !symbol_is(safe_fetch(class + vm.class_name), KNOWN_CLASS))
        return layout_check_refuse("classes", err);
    if (!check_methods(type, class))
        return layout_check_refuse("methods", err);
    if (!check_objects(jni, type, class)) {
        features_turn_off(FEATURE_OBJECTS);
        features_turn_off(FEATURE_LIVE);
    }
    return true;
}

bool layout_check(JNIEnv *jni, struct error *err) {
    features_turn_off(FEATURE_RECOMPILE);
    if (zgc_is_in_use())
        features_turn_off(FEATURE_ZGC);
    if (zgc_is_in_use() || flags_is_on("UseG1GC"))
        features_turn_off(FEATURE_LIVE);
    if ((*jni)->PushLocalFrame(jni, LOCAL_REFERENCES) != JNI_OK) {
        java_call_failed(jni);
        return error_set(err, "the JVM is out of memory; give it more");
    }
    bool has_passed = check_all(jni, err);
    (*jni)->PopLocalFrame(jni, NULL);
    return has_passed;
}
