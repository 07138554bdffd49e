#include "agent/hotspot/nmethod.h"

#include "agent/arch/safe_fetch.h"
#include "agent/hotspot/features.h"
#include "agent/hotspot/java_call.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/jvmti_method.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/method.h"
#include "agent/hotspot/method_handle.h"
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

enum { STATE_IN_USE = 0, TIER_NONE = 0, MAX_OSR_VERSIONS = 4096, NAME_SIZE = 1024 };

bool nmethod_can_replace(void) {
    return features_has(FEATURE_RECOMPILE) &&
           LAYOUT_HAS_ALL(vm.nmethod_state, vm.nmethod_entry_bci, vm.nmethod_osr_link,
                          vm.class_osr_head, vm.method_code);
}

bool nmethod_find(uintptr_t pc, struct nmethod *code) {
    if (!code_find(pc, &code->blob) || code->blob.kind != BLOB_METHOD)
        return false;
    code->method = code_method(&code->blob);
    code->id = code_compile_id(&code->blob);
    code->tier = safe_fetch8(code->blob.start + vm.nmethod_tier);
    code->bci = (int32_t)safe_fetch32(code->blob.start + vm.nmethod_entry_bci);
    return code->method && code->id;
}

static bool exists(const struct nmethod *code) {
    struct nmethod found;
    return nmethod_find(code->blob.start, &found) && found.blob.start == code->blob.start &&
           found.id == code->id && found.method == code->method;
}

bool nmethod_is_in_use(const struct nmethod *code) {
    return exists(code) && safe_fetch8(code->blob.start + vm.nmethod_state) == STATE_IN_USE;
}

static uint32_t id_if_successor(const struct nmethod *code, uintptr_t address) {
    struct nmethod other;
    return nmethod_find(address, &other) && other.method == code->method &&
                   other.bci == code->bci && other.tier == code->tier && other.id > code->id &&
                   nmethod_is_in_use(&other)
               ? other.id
               : 0;
}

/* A class keeps the versions for the loops of all its methods in one list. */
uint32_t nmethod_successor(const struct nmethod *code) {
    if (!nmethod_is_osr(code))
        return id_if_successor(code, safe_fetch(code->method + vm.method_code));
    uint32_t id = 0;
    uintptr_t next = safe_fetch(method_holder(code->method) + vm.class_osr_head);
    for (int i = 0; next && !id && i < MAX_OSR_VERSIONS; i++) {
        id = id_if_successor(code, next);
        next = safe_fetch(next + vm.nmethod_osr_link);
    }
    return id;
}

/* For a method without a jmethodID. Several loaders may have a class of the name. */
static jobject reflect_by_name(JNIEnv *jni, uintptr_t method) {
    char name[NAME_SIZE], signature[NAME_SIZE + 2];
    jint count;
    jclass *types;
    jobject reflected = NULL;
    if (!method_symbol_text(method_names(method).holder, name, sizeof name) ||
        !jvm_list_classes(jni, &count, &types))
        return NULL;
    snprintf(signature, sizeof signature, "L%s;", name);
    for (jint i = 0; i < count; i++) {
        if (!reflected && jvm_class_is(types[i], signature))
            reflected = white_box_reflect(jni, types[i], method);
        (*jni)->DeleteLocalRef(jni, types[i]);
    }
    (*jvm.ti)->Deallocate(jvm.ti, (unsigned char *)types);
    return reflected;
}

jobject nmethod_reflect(JNIEnv *jni, const struct nmethod *code) {
    struct method_handle handle = method_handle_find(code->method);
    jclass holder = NULL;
    if (!exists(code))
        return NULL;
    if (!handle.bits)
        return reflect_by_name(jni, code->method);
    if (method_handle_resolve(handle) != code->method ||
        (*jvm.ti)->GetMethodDeclaringClass(jvm.ti, method_handle_to_id(handle), &holder) !=
            JVMTI_ERROR_NONE)
        return NULL;
    return white_box_reflect(jni, holder, code->method);
}

/* The field is wider in some JDKs, but only its lowest byte is ever set. */
static bool swap_tier(const struct nmethod *code, uint8_t from, uint8_t to) {
    return exists(code) && atomic_compare_exchange_strong(
                               (_Atomic uint8_t *)(code->blob.start + vm.nmethod_tier), &from, to);
}

/* CompileBroker refuses a compilation if the method has code of that tier or, for a loop, of a
 * higher one. It checks only while it queues the task, so for that moment the old code claims a
 * lower tier. Nothing but the choice of what to compile and to enter depends on the field. */
void nmethod_recompile(JNIEnv *jni, const struct nmethod *code, jobject method) {
    uint8_t tier = (uint8_t)code->tier;
    if (!nmethod_is_in_use(code) || !swap_tier(code, tier, TIER_NONE))
        return;
    white_box_enqueue(jni, method, tier, code->bci);
    swap_tier(code, TIER_NONE, tier);
}

/* Given the method itself, the JVM would discard its new version too, and all code that it is
 * inlined in. So for the length of the call, an abstract method points to the code: that has no
 * code of its own, is never inlined, and the JVM has no other use for its field. */
void nmethod_deoptimize(JNIEnv *jni, const struct nmethod *code) {
    jclass type = (*jni)->FindClass(jni, "java/lang/Number");
    uintptr_t proxy = jvmti_method_address(jni, java_call_find(jni, type, "floatValue", "()F"));
    jobject reflected =
        java_call_failed(jni) || !proxy ? NULL : white_box_reflect(jni, type, proxy);
    if (!reflected || !(method_names(proxy).modifiers & METHOD_ABSTRACT))
        return;
    _Atomic uintptr_t *field = (_Atomic uintptr_t *)(proxy + vm.method_code);
    uintptr_t none = 0, old = code->blob.start;
    if (!nmethod_is_in_use(code) || !atomic_compare_exchange_strong(field, &none, old))
        return;
    white_box_deoptimize(jni, reflected);
    atomic_compare_exchange_strong(field, &old, 0);
}
