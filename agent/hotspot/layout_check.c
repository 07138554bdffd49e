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
#include "agent/hotspot/scope.h"
#include "agent/hotspot/zgc.h"
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* It has methods of all kinds and sizes, and many of them have run. */
#define KNOWN_CLASS "java/lang/String"

enum {
    LOCAL_REFERENCES = 16,
    TEXT_SIZE = 512,
    MOST_EXTRA_ID_BITS = 3,
    MOST_INLINED = 256,
    ATTEMPTS = 100
};

bool layout_check_refuse(const char *what, struct error *err) {
    return error_set(err,
                     "this JVM is of Java %d, whose %s sampler " SAMPLER_VERSION " cannot read; "
                     "use a newer sampler, or %s HotSpot JVM of Java %d to %d",
                     vm.java_version, what, layout_is_newer() ? "a" : "another", OLDEST_JAVA,
                     NEWEST_JAVA);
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
        jint first = 0; /* Of the entries for that place. */
        while (lines[first].start_location != lines[i].start_location)
            first++;
        agrees &= method_line(method, (int)lines[i].start_location) == lines[first].line_number;
    }
    release(lines);
    return agrees;
}

static bool check_opcodes(struct method_handle handle, uintptr_t method) {
    jint size = 0;
    unsigned char *code = jvmti_method_code(handle, &size);
    bool agrees = !code || method_code_agrees(method, code, (size_t)size);
    release(code);
    return agrees;
}

static bool check_method(struct method_handle handle, uintptr_t method) {
    char *name = NULL, *descriptor = NULL;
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
    return agrees;
}

/* `class` is the Klass of `type`. */
static bool check_methods_once(jclass type, uintptr_t class, bool *has_known_opcodes) {
    jint count = 0;
    jmethodID *ids = NULL;
    (*jvm.ti)->GetClassMethods(jvm.ti, type, &count, &ids);
    bool agrees = count > 0;
    if (!layout_has(vm.string_class) && !method_handle_are_ids_counted())
        agrees &= method_handle_load(class);
    method_handle_note_class(class);
    *has_known_opcodes = true;
    for (jint i = 0; agrees && i < count; i++) {
        struct method_handle handle = method_handle_of_id(ids[i]);
        uintptr_t method = method_handle_resolve(handle);
        agrees = check_method(handle, method);
        *has_known_opcodes &= agrees && check_opcodes(handle, method);
    }
    release((void *)ids);
    return agrees;
}

/* Another agent can spoil an attempt, by redefining the class. */
static bool check_methods(jclass type, uintptr_t class) {
    enum { METHOD_ATTEMPTS = 4 };
    bool agrees = false, has_known_opcodes = false;
    (*jvm.ti)->AddCapabilities(
        jvm.ti, &(jvmtiCapabilities){.can_get_line_numbers = 1, .can_get_bytecodes = 1});
    for (int i = 0; !has_known_opcodes && i < METHOD_ATTEMPTS; i++)
        agrees |= check_methods_once(type, class, &has_known_opcodes);
    if (!has_known_opcodes)
        features_turn_off(FEATURE_OPCODES);
    return agrees;
}

enum verdict { UNTOLD, AGREES, DIFFERS };

/* Each place in a method's compiled code must lead, through any inlined methods, to that method. */
static enum verdict check_compiled(uintptr_t method, uintptr_t code) {
    struct blob blob;
    if (!code_find(code, &blob) || blob.start != code || code_method(&blob) != method)
        return DIFFERS;
    struct scope_records records = scope_records(&blob);
    if (blob.kind != BLOB_METHOD || records.count > blob.end - blob.start)
        return blob.kind == BLOB_NATIVE_METHOD ? UNTOLD : DIFFERS;
    /* A few records are sentinels, without a scope. A trivial method may have no others. */
    enum { MOST_SENTINELS = 4 };
    enum verdict verdict = records.count && records.count <= MOST_SENTINELS ? UNTOLD : DIFFERS;
    for (unsigned i = 0; i < records.count; i++) {
        struct scope_record record = scope_record(&records, i);
        if (!record.scope)
            continue;
        struct scope scope = scope_at(&blob, record.pc - 1);
        uintptr_t outermost = 0, next;
        for (int bci, depth = 0; depth < MOST_INLINED && scope_next(&scope, &next, &bci); depth++)
            outermost = next;
        if (outermost != method)
            return DIFFERS;
        verdict = AGREES;
    }
    return verdict;
}

/* Goes by whatever code the class has by now. The JVM can free any of that meanwhile. */
static bool check_code(uintptr_t class) {
    uintptr_t methods = safe_fetch(class + vm.class_methods);
    uint32_t count = layout_has(vm.method_code) ? safe_fetch32(methods) : 0;
    bool differs = false;
    for (uint32_t i = 0; i < count && count <= UINT16_MAX; i++) {
        uintptr_t method = safe_fetch(methods + vm.method_array_data + i * sizeof method);
        uintptr_t code = safe_fetch(method + vm.method_code);
        enum verdict verdict = code_contains(code) ? check_compiled(method, code) : UNTOLD;
        if (verdict == AGREES)
            return true;
        atomic_thread_fence(memory_order_acquire); /* Pairs with Method::unlink_code's lock. */
        differs |= verdict == DIFFERS && safe_fetch(method + vm.method_code) == code;
    }
    struct blob blob;
    return !differs && code_find(safe_fetch(vm.call_stub_return), &blob);
}

/* Weak references to objects whose contents are known. */
struct objects {
    jweak thread, bytes, array; /* The array's last element is `bytes`. */
    int64_t thread_id;
};

static const jbyte BYTES[] = {11, 22, 33, 44, 55};
enum { ELEMENTS = 3 };

static bool has_fields(uintptr_t thread_object, int64_t thread_id) {
    return safe_fetch(thread_object + java_thread_address_offset()) == java_thread_current() &&
           (int64_t)safe_fetch(thread_object + java_thread_id_offset()) == thread_id;
}

/* JDK 28 has a third bit of flags in a field's id. Any other JVM may be being sampled by now. */
static bool find_field_id_form(uintptr_t thread_object, int64_t thread_id) {
    for (unsigned bits = 0; layout_is_newer() && bits <= MOST_EXTRA_ID_BITS; bits++) {
        jvm.extra_field_id_bits = bits;
        if (has_fields(thread_object, thread_id))
            break;
    }
    return has_fields(thread_object, thread_id);
}

/* A thread stands in for the virtual thread that it does not have. */
static bool has_no_mounted(struct heap_reader *heap, uintptr_t thread_object) {
    return !layout_has(vm.thread_virtual) ||
           (vm.thread_virtual != vm.thread_object &&
            heap_root(heap, java_thread_current() + vm.thread_virtual) == thread_object);
}

/* A CollectedHeap begins with the address of its virtual functions. */
static bool has_heap(void) { return layout_is_in_library(safe_fetch(safe_fetch(vm.heap))); }

static bool read_objects(struct heap_reader *heap, const struct objects *known) {
    uintptr_t thread = heap_reference(heap, known->thread);
    uintptr_t bytes = heap_reference(heap, known->bytes);
    uint32_t length;
    jbyte copy[sizeof BYTES];
    return heap_is_object(thread) &&
           heap_root(heap, java_thread_current() + vm.thread_object) == thread &&
           has_no_mounted(heap, thread) && has_heap() &&
           find_field_id_form(thread, known->thread_id) &&
           symbol_is(heap_class_name(bytes), "[B") &&
           safe_fetch_bytes(copy, heap_bytes(bytes, &length), sizeof copy) &&
           length == sizeof copy && memcmp(copy, BYTES, sizeof copy) == 0 &&
           heap_element(heap, heap_reference(heap, known->array), ELEMENTS - 1) == bytes;
}

static enum verdict check_objects_once(JNIEnv *jni, jbyteArray bytes, jobjectArray array) {
    jthread self = NULL;
    (*jvm.ti)->GetCurrentThread(jvm.ti, &self);
    (*jni)->SetObjectArrayElement(jni, array, ELEMENTS - 1, bytes);
    if (java_call_failed(jni) || !self)
        return UNTOLD;
    struct heap_reader heap;
    struct objects known = {(*jni)->NewWeakGlobalRef(jni, self),
                            (*jni)->NewWeakGlobalRef(jni, bytes),
                            (*jni)->NewWeakGlobalRef(jni, array), java_thread_id(jni, self)};
    bool agrees = heap_begin(&heap) && read_objects(&heap, &known);
    enum verdict verdict = !heap_is_valid(&heap) ? UNTOLD : agrees ? AGREES : DIFFERS;
    (*jni)->DeleteWeakGlobalRef(jni, known.thread);
    (*jni)->DeleteWeakGlobalRef(jni, known.bytes);
    (*jni)->DeleteWeakGlobalRef(jni, known.array);
    (*jni)->DeleteLocalRef(jni, self);
    return verdict;
}

/* A collection can spoil an attempt. The calls into the JVM wait for the end of its pause. */
static enum verdict check_objects(JNIEnv *jni, jclass type, uintptr_t class) {
    jbyteArray bytes = (*jni)->NewByteArray(jni, sizeof BYTES);
    jobjectArray array =
        bytes ? (*jni)->NewObjectArray(jni, ELEMENTS, (*jni)->GetObjectClass(jni, bytes), NULL)
              : NULL;
    if (java_call_failed(jni) || !array)
        return UNTOLD;
    (*jni)->SetByteArrayRegion(jni, bytes, 0, sizeof BYTES, BYTES);
    java_call_failed(jni);
    int differing = 0;
    for (int i = 0; i < ATTEMPTS; i++) {
        enum verdict verdict = check_objects_once(jni, bytes, array);
        if (verdict == AGREES && jvm_class_address(type) == class)
            return AGREES;
        differing += verdict != UNTOLD;
    }
    return differing > ATTEMPTS / 2 ? DIFFERS : UNTOLD;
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
    if (!check_code(class))
        return layout_check_refuse("frames", err);
    /* A JVM that the agent knows loses nothing because its heap is full. */
    enum verdict objects = check_objects(jni, type, class);
    if (objects == DIFFERS || (objects == UNTOLD && layout_is_newer())) {
        jvm.extra_field_id_bits = 0;
        features_turn_off(FEATURE_OBJECTS);
        features_turn_off(FEATURE_LIVE);
    }
    return true;
}

static void turn_off_unchecked(void) {
    features_turn_off(FEATURE_RECOMPILE);
    if (zgc_is_in_use())
        features_turn_off(FEATURE_ZGC);
    if (zgc_is_in_use() || flags_is_on("UseG1GC"))
        features_turn_off(FEATURE_LIVE);
}

bool layout_check(JNIEnv *jni, struct error *err) {
    if (layout_is_newer())
        turn_off_unchecked();
    if ((*jni)->PushLocalFrame(jni, LOCAL_REFERENCES) != JNI_OK) {
        java_call_failed(jni);
        return error_set(err, "the JVM is out of memory; give it more");
    }
    bool has_passed = check_all(jni, err);
    (*jni)->PopLocalFrame(jni, NULL);
    return has_passed;
}
