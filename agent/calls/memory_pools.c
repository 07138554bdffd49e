#include "agent/calls/memory_pools.h"

#include "agent/hotspot/java_call.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/layout.h"
#include <dlfcn.h>
#include <string.h>

#define FACTORY "sun/management/ManagementFactoryHelper"
#define USAGE "java/lang/management/MemoryUsage"

/* The Metaspace that memory_pools_open may take. It takes 1.2 MB if it is the first code to use a
 * lambda, and no archive has the classes for that. */
enum { OPENING_COST = 2 << 20 };

static jobject pools[SPACES];

/* Reads the MemoryUsage that a call has just returned, and deletes the reference. If the call
 * threw, clears the exception and returns false. */
static bool unpack(JNIEnv *jni, jobject object, struct space_usage *usage) {
    jclass type =
        !(*jni)->ExceptionCheck(jni) && object ? (*jni)->GetObjectClass(jni, object) : NULL;
    jfieldID used = type ? (*jni)->GetFieldID(jni, type, "used", "J") : NULL;
    jfieldID committed = used ? (*jni)->GetFieldID(jni, type, "committed", "J") : NULL;
    (*jni)->ExceptionClear(jni);
    if (committed)
        *usage = (struct space_usage){(*jni)->GetLongField(jni, object, used),
                                      (*jni)->GetLongField(jni, object, committed)};
    (*jni)->DeleteLocalRef(jni, type);
    (*jni)->DeleteLocalRef(jni, object);
    return committed != NULL;
}

static bool is_initialised(JNIEnv *jni, const char *signature) {
    jint count = 0, status = 0;
    jclass *types;
    jvm_list_classes(jni, &count, &types);
    for (jint i = 0; i < count; i++) {
        if (!status && jvm_class_is(types[i], signature))
            (*jvm.ti)->GetClassStatus(jvm.ti, types[i], &status);
        (*jni)->DeleteLocalRef(jni, types[i]);
    }
    (*jvm.ti)->Deallocate(jvm.ti, (unsigned char *)types);
    return status & JVMTI_CLASS_STATUS_INITIALIZED;
}

typedef jobject JNICALL usage_getter(JNIEnv *jni, jboolean is_of_heap);

/* Finds GetMemoryUsage in the JVM's management interface (jmm.h), or returns NULL. Each version of
 * that table fixes the function's index, and each has GetVersion in the same place. JDK 9 changed
 * the table but not its version. */
static usage_getter *find_usage_getter(JNIEnv *jni) {
    enum { GET_VERSION = 2, MICRO_BITS = 16, BEFORE_MODULES = 0x20010000 };
    static const struct {
        jint version;
        int place;
    } tables[] = {{0x20040000, 12}, {0x20030000, 11}, {0x20020000, 10}, {BEFORE_MODULES, 12}};
    void **(*get_table)(jint) = vm.library ? dlsym(vm.library, "JVM_GetManagement") : NULL;
    for (size_t i = 0; get_table && i < sizeof tables / sizeof *tables; i++) {
        jint version = tables[i].version;
        void **table = version == BEFORE_MODULES && vm.has_modules ? NULL : get_table(version);
        jint(JNICALL * get_version)(JNIEnv *) = table ? table[GET_VERSION] : NULL;
        if (get_version && get_version(jni) >> MICRO_BITS == version >> MICRO_BITS)
            return table[tables[i].place];
    }
    return NULL;
}

static int64_t committed_in(uintptr_t heap) {
    const char *space = (const char *)heap + vm.heap_memory;
    return *(const int64_t *)(space + vm.space_high) - *(const int64_t *)(space + vm.space_low);
}

static int64_t committed_for_code(void) {
    if (!layout_has(vm.space_high))
        return 0;
    if (!layout_has(vm.heaps))
        return committed_in(*(const uintptr_t *)vm.only_heap);
    const char *list = *(const char *const *)vm.heaps;
    const uintptr_t *heaps = *(const uintptr_t *const *)(list + vm.array_data);
    int64_t sum = 0;
    for (int i = 0; i < *(const int *)(list + vm.array_length); i++)
        sum += committed_in(heaps[i]);
    return sum;
}

/* Committed non-heap memory is the code cache, Metaspace, and the class space counted a second
 * time. So without the code cache it is an upper bound on Metaspace. */
bool memory_pools_fit(JNIEnv *jni, int64_t limit) {
    struct space_usage usage;
    usage_getter *get = find_usage_getter(jni);
    int64_t code = committed_for_code();
    return !get || !unpack(jni, get(jni, JNI_FALSE), &usage) ||
           usage.committed - code + OPENING_COST <= limit || is_initialised(jni, "L" FACTORY ";");
}

/* ManagementFactory would give the same, but loads many more classes on the way. */
static jobjectArray list_pools(JNIEnv *jni) {
    jclass type = (*jni)->FindClass(jni, FACTORY);
    jobject list = java_call_static(jni, type, "getMemoryPoolMXBeans", "()Ljava/util/List;").l;
    return java_call(jni, list, "toArray", "()[Ljava/lang/Object;").l;
}

/* May leave an exception pending. */
static void find_pools(JNIEnv *jni) {
    static const char *const names[] = {
        [WHOLE] = "Metaspace", [CLASSES] = "Compressed Class Space"};
    jobjectArray all = list_pools(jni);
    for (jsize i = 0; all && i < (*jni)->GetArrayLength(jni, all); i++) {
        char name[64];
        jobject pool = (*jni)->GetObjectArrayElement(jni, all, i);
        jstring text = java_call(jni, pool, "getName", "()Ljava/lang/String;").l;
        if ((*jni)->ExceptionCheck(jni))
            return;
        jvm_string_text(jni, text, name, sizeof name);
        for (int space = 0; space < SPACES; space++)
            if (!pools[space] && strcmp(name, names[space]) == 0)
                pools[space] = (*jni)->NewGlobalRef(jni, pool);
    }
}

/* Ends with a first reading. That loads classes, which a reading in the class file hook must
 * not. */
bool memory_pools_open(JNIEnv *jni) {
    enum { REFERENCES = 64 };
    struct space_usage usage;
    if ((*jni)->PushLocalFrame(jni, REFERENCES) == JNI_OK) {
        find_pools(jni);
        (*jni)->PopLocalFrame(jni, NULL);
    }
    return !java_call_failed(jni) && pools[WHOLE] && memory_pools_read(jni, WHOLE, &usage);
}

bool memory_pools_has(enum space space) { return pools[space] != NULL; }

bool memory_pools_read(JNIEnv *jni, enum space space, struct space_usage *usage) {
    return unpack(jni, java_call(jni, pools[space], "getUsage", "()L" USAGE ";").l, usage);
}
