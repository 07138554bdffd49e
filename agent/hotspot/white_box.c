/* The usual way to these functions needs -XX:+WhiteBoxAPI and a class that declares all of them, or
 * else the JVM prints warnings. So they are taken from the table that it would register. That table
 * has their names and descriptors, even in a library without symbols. */
#include "agent/hotspot/white_box.h"

#include "agent/arch/safe_fetch.h"
#include "agent/hotspot/bind.h"
#include "agent/hotspot/java_call.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/method_handle.h"
#include <link.h>
#include <string.h>

#define EXECUTABLE "Ljava/lang/reflect/Executable;"

struct range {
    uintptr_t low, high;
};

/* Parts of libjvm.so: the segment of its code, and its initialised variables. */
struct segments {
    struct range code, data;
};

static struct {
    jboolean (*is_compilable)(JNIEnv *, jobject, jobject, jint, jboolean);
    jboolean (*is_queued)(JNIEnv *, jobject, jobject);
    jboolean (*enqueue)(JNIEnv *, jobject, jobject, jint, jint);
    jint (*deoptimize)(JNIEnv *, jobject, jobject, jboolean);
} functions;

/* A java.lang.reflect.Method with just the two fields that JNI's FromReflectedMethod reads.
 * ToReflectedMethod would load the classes of the method's exceptions. */
static struct {
    jobject object;
    jfieldID clazz, slot;
    jobject unsafe; /* Or NULL, if JNI sets those fields. */
} reflected;

static bool holds(struct range range, uintptr_t address) {
    return address >= range.low && address < range.high;
}

/* Each segment is known by an address in it: of a function, and of a variable. */
static int find_segments(struct dl_phdr_info *library, size_t size, void *result) {
    (void)size;
    struct segments found = {0};
    uintptr_t constants_end = 0;
    for (int i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *header = &library->dlpi_phdr[i];
        uintptr_t low = library->dlpi_addr + header->p_vaddr;
        struct range range = {low, low + header->p_filesz};
        if (header->p_type == PT_GNU_RELRO)
            constants_end = range.high;
        else if (header->p_type == PT_LOAD && vm.call_stub_return - low < header->p_memsz)
            found.data = range;
        else if (header->p_type == PT_LOAD && holds(range, (uintptr_t)vm.async_get_call_trace))
            found.code = range;
    }
    if (holds(found.data, constants_end))
        found.data.low = constants_end;
    if (found.code.high)
        *(struct segments *)result = found;
    return found.code.high != 0;
}

static bool starts_with(const char *text, const char *prefix, size_t size) {
    char copy[64];
    return size <= sizeof copy && safe_fetch_bytes(copy, (uintptr_t)text, size) &&
           memcmp(copy, prefix, size) == 0;
}

/* Later JDKs add a 0 to the names. The table is among the last variables, so this goes backwards.
 */
static void *find(const struct segments *in, const char *name, const char *descriptor) {
    size_t length = strlen(name);
    for (uintptr_t end = in->data.high & -sizeof(void *);
         end >= in->data.low + sizeof(JNINativeMethod); end -= sizeof(void *)) {
        JNINativeMethod row;
        if (safe_fetch_bytes(&row, end - sizeof row, sizeof row) &&
            holds(in->code, (uintptr_t)row.fnPtr) && starts_with(row.name, name, length) &&
            (starts_with(row.name + length, "", 1) || starts_with(row.name + length, "0", 2)) &&
            starts_with(row.signature, descriptor, strlen(descriptor) + 1))
            return row.fnPtr;
    }
    return NULL;
}

#define PUT_REFERENCE "putReference", "(Ljava/lang/Object;JLjava/lang/Object;)V"

/* From JDK 26, -Xcheck:jni warns whenever JNI sets a final field. So Unsafe does that if it can. */
static bool find_unsafe(JNIEnv *jni) {
    jclass type = (*jni)->FindClass(jni, bind_unsafe());
    java_call_find(jni, type, PUT_REFERENCE);
    if (java_call_failed(jni))
        return true;
    jobject unsafe = java_call_static(jni, type, "getUnsafe", "()Ljdk/internal/misc/Unsafe;").l;
    reflected.unsafe = java_call_failed(jni) ? NULL : (*jni)->NewGlobalRef(jni, unsafe);
    return reflected.unsafe != NULL;
}

static bool set_reflected(JNIEnv *jni, jclass holder, jint slot) {
    if (!reflected.unsafe) {
        (*jni)->SetObjectField(jni, reflected.object, reflected.clazz, holder);
        (*jni)->SetIntField(jni, reflected.object, reflected.slot, slot);
        return true;
    }
    java_call(jni, reflected.unsafe, PUT_REFERENCE, reflected.object,
              (jlong)jvm_field_offset(reflected.clazz), holder);
    java_call(jni, reflected.unsafe, "putInt", "(Ljava/lang/Object;JI)V", reflected.object,
              (jlong)jvm_field_offset(reflected.slot), slot);
    return !java_call_failed(jni);
}

static bool make_reflected(JNIEnv *jni) {
    jclass type = (*jni)->FindClass(jni, "java/lang/reflect/Method");
    reflected.clazz = type ? (*jni)->GetFieldID(jni, type, "clazz", "Ljava/lang/Class;") : NULL;
    reflected.slot = reflected.clazz ? (*jni)->GetFieldID(jni, type, "slot", "I") : NULL;
    jobject object = reflected.slot ? (*jni)->AllocObject(jni, type) : NULL;
    reflected.object = java_call_failed(jni) ? NULL : (*jni)->NewGlobalRef(jni, object);
    return reflected.object != NULL;
}

bool white_box_load(JNIEnv *jni) {
    struct segments in = {0};
    dl_iterate_phdr(find_segments, &in);
    functions.is_compilable = find(&in, "isMethodCompilable", "(" EXECUTABLE "IZ)Z");
    functions.is_queued = find(&in, "isMethodQueuedForCompilation", "(" EXECUTABLE ")Z");
    functions.enqueue = find(&in, "enqueueMethodForCompilation", "(" EXECUTABLE "II)Z");
    functions.deoptimize = find(&in, "deoptimizeMethod", "(" EXECUTABLE "Z)I");
    return functions.is_compilable && functions.is_queued && functions.enqueue &&
           functions.deoptimize && find_unsafe(jni) && make_reflected(jni);
}

/* FromReflectedMethod would initialise the class, or wait for the thread that does. */
jobject white_box_reflect(JNIEnv *jni, jclass holder, uintptr_t method) {
    jint status = 0;
    (*jvm.ti)->GetClassStatus(jvm.ti, holder, &status);
    jint slot = safe_fetch16(safe_fetch(method + vm.method_const) + vm.const_number);
    if (!(status & JVMTI_CLASS_STATUS_INITIALIZED) || !set_reflected(jni, holder, slot))
        return NULL;
    jmethodID id = (*jni)->FromReflectedMethod(jni, reflected.object);
    return !java_call_failed(jni) && id && method_handle_is_of(method_handle_of_id(id), method)
               ? reflected.object
               : NULL;
}

void white_box_release(JNIEnv *jni) { set_reflected(jni, NULL, 0); }

bool white_box_is_compilable(JNIEnv *jni, jobject method, int tier, bool is_osr) {
    bool is_compilable = functions.is_compilable(jni, NULL, method, tier, is_osr);
    return !java_call_failed(jni) && is_compilable;
}

bool white_box_is_queued(JNIEnv *jni, jobject method) {
    bool is_queued = functions.is_queued(jni, NULL, method);
    return !java_call_failed(jni) && is_queued;
}

void white_box_enqueue(JNIEnv *jni, jobject method, int tier, int bci) {
    functions.enqueue(jni, NULL, method, tier, bci);
    java_call_failed(jni);
}

void white_box_deoptimize(JNIEnv *jni, jobject method) {
    functions.deoptimize(jni, NULL, method, JNI_FALSE);
    java_call_failed(jni);
}

void white_box_collect_young(JNIEnv *jni) {
    struct segments in = {0};
    dl_iterate_phdr(find_segments, &in);
    void (*collect)(JNIEnv *, jobject) = find(&in, "youngGC", "()V");
    if (collect)
        collect(jni, NULL);
    java_call_failed(jni);
}
