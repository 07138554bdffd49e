/* As much of JNI, JVMTI and HotSpot's memory as the race tests need. It takes no lock and its
 * atomics are relaxed, so that it orders nothing which the agent leaves unordered. */
#pragma once
#include <jvmti.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* What a jobject points to. A global or weak reference is allocated, so the sanitizer sees any use
 * of it after it has been deleted. */
struct fake_reference {
    struct fake_object *object;
};

/* Serves as any kind of object. Before a test frees one, all references must have been deleted. */
struct fake_object {
    struct fake_reference local;
    const char *name;      /* Of a thread, or the signature of a class. */
    _Atomic int64_t value; /* A Long, or a thread id. GetClassMethods counts its calls here. */
    uintptr_t java_thread;
    void *buffer; /* Of a direct ByteBuffer. */
    jlong buffer_size;
    atomic_bool is_collected; /* Weak references to it then read as null. */
};

/* The fields of HotSpot's JavaThread and CollectedHeap that the layout points to. */
struct fake_java_thread {
    uintptr_t zeros[8]; /* Every other field has the offset 0. */
    uint32_t state;
};

extern struct fake_heap {
    _Atomic uint32_t collections, full_collections;
    uint8_t is_paused;
} fake_heap;

extern JNIEnv *const fake_jni;

/* The last interval that was given to SetHeapSamplingInterval. */
extern jint fake_heap_sampling_interval;

/* Once, before any other thread starts. Sets `jvm` and the layout, and mutes the agent's log. */
void fake_jvm_start(void);

/* Returns a local reference. */
jobject fake_object_init(struct fake_object *object, const char *name, int64_t value);

/* Makes that the calling thread's JavaThread, which is blocked. */
void fake_jvm_attach(struct fake_java_thread *thread);

/* The global and weak references that have not been deleted. */
int fake_jvm_reference_count(void);
