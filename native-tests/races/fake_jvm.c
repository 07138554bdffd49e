#include "native-tests/races/fake_jvm.h"

#include "agent/base/fault_guard.h"
#include "agent/base/standard_error.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/layout.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

#define RELAXED memory_order_relaxed

struct fake_heap fake_heap;
jint fake_heap_sampling_interval;

static const struct fake_heap *const heap_pointer = &fake_heap;
static atomic_int reference_count;
static pthread_key_t thread_key;
static struct fake_object any_class, main_thread;

jobject fake_object_init(struct fake_object *object, const char *name, int64_t value) {
    *object = (struct fake_object){.local = {object}, .name = name, .value = value};
    return (jobject)&object->local;
}

static struct fake_object *resolve(jobject reference) {
    struct fake_object *object = reference ? ((struct fake_reference *)reference)->object : NULL;
    return object && !atomic_load_explicit(&object->is_collected, RELAXED) ? object : NULL;
}

static jobject new_local(JNIEnv *jni, jobject reference) {
    struct fake_object *object = resolve(reference);
    return object ? (jobject)&object->local : NULL;
}

static jobject new_global(JNIEnv *jni, jobject reference) {
    struct fake_reference *global = malloc(sizeof *global);
    global->object = resolve(reference);
    atomic_fetch_add_explicit(&reference_count, 1, RELAXED);
    return (jobject)global;
}

static void delete_global(JNIEnv *jni, jobject reference) {
    atomic_fetch_sub_explicit(&reference_count, reference != NULL, RELAXED);
    free(reference);
}

int fake_jvm_reference_count(void) { return reference_count; }

static void delete_local(JNIEnv *jni, jobject reference) {}
static void clear_exception(JNIEnv *jni) {}
static jboolean check_exception(JNIEnv *jni) { return JNI_FALSE; }
static jint ensure_capacity(JNIEnv *jni, jint count) { return JNI_OK; }
static jboolean is_same(JNIEnv *jni, jobject a, jobject b) { return resolve(a) == resolve(b); }
static jboolean is_instance(JNIEnv *jni, jobject object, jclass type) { return JNI_FALSE; }
static jclass find_class(JNIEnv *jni, const char *name) { return (jclass)&any_class.local; }
static jclass class_of(JNIEnv *jni, jobject object) { return (jclass)&any_class.local; }
static void *buffer_address(JNIEnv *jni, jobject buffer) { return resolve(buffer)->buffer; }
static jlong buffer_capacity(JNIEnv *jni, jobject buffer) { return resolve(buffer)->buffer_size; }
static void release_text(JNIEnv *jni, jstring string, const char *text) {}

/* A field's id is its name. */
static jfieldID find_field(JNIEnv *jni, jclass type, const char *name, const char *signature) {
    return (jfieldID)name;
}

static jmethodID find_method(JNIEnv *jni, jclass type, const char *name, const char *signature) {
    static uintptr_t id;
    return (jmethodID)&id;
}

static jlong get_long(JNIEnv *jni, jobject object, jfieldID field) {
    return strcmp((const char *)field, "eetop") == 0
               ? (jlong)resolve(object)->java_thread
               : atomic_load_explicit(&resolve(object)->value, RELAXED);
}

/* An object is its own name, and a class is its own result of any static method. */
static jobject get_object(JNIEnv *jni, jobject object, jfieldID field) {
    return new_local(jni, object);
}

static jobject call_static(JNIEnv *jni, jclass type, jmethodID method, va_list arguments) {
    return (jobject) & ((struct fake_reference *)type)->object->local;
}

static const char *get_text(JNIEnv *jni, jstring string, jboolean *is_copy) {
    return resolve(string)->name;
}

static const struct JNINativeInterface_ jni_functions = {
    .NewLocalRef = new_local,
    .DeleteLocalRef = delete_local,
    .NewGlobalRef = new_global,
    .DeleteGlobalRef = delete_global,
    .NewWeakGlobalRef = new_global,
    .DeleteWeakGlobalRef = delete_global,
    .EnsureLocalCapacity = ensure_capacity,
    .ExceptionClear = clear_exception,
    .ExceptionCheck = check_exception,
    .IsSameObject = is_same,
    .IsInstanceOf = is_instance,
    .FindClass = find_class,
    .GetObjectClass = class_of,
    .GetFieldID = find_field,
    .GetMethodID = find_method,
    .GetStaticMethodID = find_method,
    .GetLongField = get_long,
    .GetObjectField = get_object,
    .CallStaticObjectMethodV = call_static,
    .GetStringUTFChars = get_text,
    .ReleaseStringUTFChars = release_text,
    .GetDirectBufferAddress = buffer_address,
    .GetDirectBufferCapacity = buffer_capacity,
};
static JNIEnv jni_env = &jni_functions;
JNIEnv *const fake_jni = &jni_env;

static jvmtiError deallocate(jvmtiEnv *ti, unsigned char *memory) {
    free(memory);
    return JVMTI_ERROR_NONE;
}

static jvmtiError thread_info(jvmtiEnv *ti, jthread thread, jvmtiThreadInfo *info) {
    *info = (jvmtiThreadInfo){.name = strdup(resolve(thread)->name)};
    return JVMTI_ERROR_NONE;
}

static jvmtiError class_signature(jvmtiEnv *ti, jclass type, char **signature, char **generic) {
    *signature = strdup(resolve(type)->name);
    return JVMTI_ERROR_NONE;
}

static jvmtiError class_loader(jvmtiEnv *ti, jclass type, jobject *loader) {
    *loader = NULL;
    return JVMTI_ERROR_NONE;
}

/* A class has one method, whose id is the address of the class's `java_thread`: a null Method. */
static jvmtiError class_methods(jvmtiEnv *ti, jclass type, jint *count, jmethodID **methods) {
    *count = 1;
    *methods = (jmethodID *)malloc(sizeof(jmethodID));
    **methods = (jmethodID)&resolve(type)->java_thread;
    atomic_fetch_add_explicit(&resolve(type)->value, 1, RELAXED);
    return JVMTI_ERROR_NONE;
}

static jvmtiError hash_code(jvmtiEnv *ti, jobject object, jint *code) {
    *code = (jint)((uintptr_t)resolve(object) / sizeof(struct fake_object) % 4);
    return JVMTI_ERROR_NONE;
}

static jvmtiError version_number(jvmtiEnv *ti, jint *version) {
    *version = JVMTI_VERSION;
    return JVMTI_ERROR_NONE;
}

static jvmtiError add_capabilities(jvmtiEnv *ti, const jvmtiCapabilities *wanted) {
    return JVMTI_ERROR_NONE;
}

/* A plain store, so the sanitizer reports two calls that the agent lets overlap. */
static jvmtiError set_sampling_interval(jvmtiEnv *ti, jint interval) {
    fake_heap_sampling_interval = interval;
    return JVMTI_ERROR_NONE;
}

static jvmtiError generate_events(jvmtiEnv *ti, jvmtiEvent event) { return JVMTI_ERROR_NONE; }

static jvmtiError system_property(jvmtiEnv *ti, const char *name, char **value) {
    *value = strdup("17.0.1");
    return JVMTI_ERROR_NONE;
}

static const struct jvmtiInterface_1_ ti_functions = {
    .GenerateEvents = generate_events,
    .GetSystemProperty = system_property,
    .RelinquishCapabilities = add_capabilities,
    .Deallocate = deallocate,
    .GetThreadInfo = thread_info,
    .GetClassSignature = class_signature,
    .GetClassLoader = class_loader,
    .GetClassMethods = class_methods,
    .GetObjectHashCode = hash_code,
    .GetVersionNumber = version_number,
    .AddCapabilities = add_capabilities,
    .SetHeapSamplingInterval = set_sampling_interval,
};
static jvmtiEnv ti_env = &ti_functions;

static jint attach(JavaVM *java_vm, void **jni, void *arguments) {
    *jni = fake_jni;
    return JNI_OK;
}

static jint detach(JavaVM *java_vm) { return JNI_OK; }

static const struct JNIInvokeInterface_ vm_functions = {.AttachCurrentThreadAsDaemon = attach,
                                                        .DetachCurrentThread = detach};
static JavaVM java_vm = &vm_functions;

void fake_jvm_attach(struct fake_java_thread *thread) {
    *thread = (struct fake_java_thread){.state = THREAD_BLOCKED};
    pthread_setspecific(thread_key, thread);
}

void fake_jvm_start(void) {
    static struct fake_java_thread main_java_thread;
    static const size_t no_flags;
    standard_error_mute(true);
    fault_guard_install();
    jvm = (struct jvm){.vm = &java_vm, .ti = &ti_env};
    static const char *const text = "fake";
    vm.vm_description = vm.vm_release = vm.java_command = (uintptr_t)&text;
    vm.java_version = 17;
    vm.has_modules = true;
    vm.thread_state = offsetof(struct fake_java_thread, state);
    vm.flags = vm.flag_count = (uintptr_t)&no_flags;
    vm.heap = (uintptr_t)&heap_pointer;
    vm.heap_collections = offsetof(struct fake_heap, collections);
    vm.heap_paused = offsetof(struct fake_heap, is_paused);
    vm.thread_virtual = vm.thread_current_id = vm.perf_start = LAYOUT_ABSENT;
    fake_object_init(&any_class, "Ljava/lang/Object;", 0);
    jobject self = fake_object_init(&main_thread, "main", 1);
    main_thread.java_thread = (uintptr_t)&main_java_thread;
    if (pthread_key_create(&thread_key, NULL) != 0)
        abort();
    fake_jvm_attach(&main_java_thread);
    if (!java_thread_load(fake_jni, self, &(struct error){0}))
        abort();
}
