#include "agent/hotspot/method_ids.h"

#include "agent/hotspot/continuation.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/jvmti_method.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/method.h"
#include "agent/hotspot/method_handle.h"
#include "common/hash.h"
#include <stdatomic.h>
#include <string.h>

enum {
    /* The boot loader has this limit to itself, so that it cannot starve the other loaders, which
     * share a second one. */
    MAX_BYTES = 16 << 20,
    /* For each new id, JDK 8 searches all ids of the class's loader (JDK-8062116). */
    MAX_IDS_ON_JDK8 = 6000,
    /* What the JVM keeps for a class with a loader of its own, besides a word for each id. */
    BYTES_PER_CLASS = 130,
    /* A counted id also has a node in the JVM's hash table, and places in two arrays. */
    BYTES_PER_COUNTED_ID = 64,
    SEEN_BITS = 1 << 20,
};

/* Recognises the boot loader and the application's by one of their classes. That must be no hidden
 * class, which can be unloaded by itself; the name of such a class includes an address. */
static void find_permanent_loader(JNIEnv *jni, jclass type, struct method_handle method) {
    char name[256], loader_name[64] = "";
    jobject loader = NULL;
    (*jvm.ti)->GetClassLoader(jvm.ti, type, &loader);
    if (!method_knows_permanent_loader(!loader)) {
        jclass loader_type = loader ? (*jni)->GetObjectClass(jni, loader) : NULL;
        if (loader_type)
            jvm_class_name(loader_type, loader_name, sizeof loader_name);
        jvm_class_name(type, name, sizeof name);
        if (!strpbrk(name, "$.+0123456789") && strlen(name) < sizeof name - 1 &&
            (!loader || strcmp(loader_name, "sun/misc/Launcher$AppClassLoader") == 0 ||
             strcmp(loader_name, "jdk/internal/loader/ClassLoaders$AppClassLoader") == 0))
            method_note_permanent_loader(method_handle_resolve(method), !loader);
        (*jni)->DeleteLocalRef(jni, loader_type);
    }
    (*jni)->DeleteLocalRef(jni, loader);
}

/* Each recording goes through all classes again, and must not be charged for ids that exist. So a
 * bitmap has a bit for the first method of each class seen. The limit on ids is reached long before
 * the bitmap fills. */
static bool is_new(struct method_handle first) {
    static _Atomic uint64_t seen[SEEN_BITS / 64];
    uint64_t place = hash_word(0, first.bits) % SEEN_BITS, bit = UINT64_C(1) << place % 64;
    return !(atomic_fetch_or(&seen[place / 64], bit) & bit);
}

/* Returns the cost of the new ids: their number on JDK 8, and otherwise their bytes. */
static int make_ids(JNIEnv *jni, jclass type) {
    jint count;
    struct method_handle *methods;
    if (jvmti_method_list(type, &count, &methods) != JVMTI_ERROR_NONE)
        return 0;
    if (count > 0)
        continuation_inspect_class(type, methods, count);
    if (count > 0 && !(method_knows_permanent_loader(true) && method_knows_permanent_loader(false)))
        find_permanent_loader(jni, type, *methods);
    bool has_cost = count > 0 && is_new(*methods);
    (*jvm.ti)->Deallocate(jvm.ti, (unsigned char *)methods);
    if (!has_cost)
        return 0;
    int each = method_handle_are_ids_counted() ? BYTES_PER_COUNTED_ID : (int)sizeof(uintptr_t);
    return vm.java_version == 8 ? count : count * each + BYTES_PER_CLASS;
}

/* Walking virtual threads needs these classes, so they are inspected even past the limit. */
static bool is_continuation_class(jclass type) {
    char name[sizeof "jdk/internal/vm/"];
    jvm_class_name(type, name, sizeof name);
    return strcmp(name, "jdk/internal/vm/") == 0;
}

void method_ids_make(JNIEnv *jni, jclass type) {
    static atomic_int spent_on_boot, spent_on_others;
    jobject loader = NULL;
    (*jvm.ti)->GetClassLoader(jvm.ti, type, &loader);
    atomic_int *spent = loader ? &spent_on_others : &spent_on_boot;
    if (*spent < (vm.java_version == 8 ? MAX_IDS_ON_JDK8 : MAX_BYTES) ||
        (!loader && is_continuation_class(type)))
        *spent += make_ids(jni, type);
    (*jni)->DeleteLocalRef(jni, loader);
}

void method_ids_make_all(JNIEnv *jni) {
    jint count = 0;
    jclass *types;
    jvm_list_classes(jni, &count, &types);
    for (jint i = 0; i < count; i++) {
        method_ids_make(jni, types[i]);
        (*jni)->DeleteLocalRef(jni, types[i]);
    }
    (*jvm.ti)->Deallocate(jvm.ti, (unsigned char *)types);
}
