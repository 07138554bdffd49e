#include "agent/hotspot/java_thread.h"

#include "agent/arch/frame_link.h"
#include "agent/hotspot/features.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/layout.h"
#include "common/hash.h"
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { NO_KEY = INT_MAX };

static jfieldID address_field, number_field, name_field;
static _Atomic uintptr_t jni_offset;
/* The key under which HotSpot keeps its Thread for its own signal handlers. Unlike GetEnv, reading
 * it never allocates. It is NO_KEY until java_thread_is_current has found it. */
static _Atomic pthread_key_t key = NO_KEY;
static long key_count;

__attribute__((constructor)) static void count_keys(void) {
    key_count = sysconf(_SC_THREAD_KEYS_MAX);
}

bool java_thread_load(JNIEnv *jni, jobject self, struct error *err) {
    jclass type = (*jni)->FindClass(jni, "java/lang/Thread");
    address_field = type ? (*jni)->GetFieldID(jni, type, "eetop", "J") : NULL;
    number_field = address_field ? (*jni)->GetFieldID(jni, type, "tid", "J") : NULL;
    name_field = number_field ? (*jni)->GetFieldID(jni, type, "name", "Ljava/lang/String;") : NULL;
    (*jni)->ExceptionClear(jni);
    uintptr_t thread = number_field ? java_thread_of(jni, self) : 0;
    jni_offset = (uintptr_t)jni - thread;
    return (thread && java_thread_is_current(thread)) ||
           error_set(err, "this JVM keeps its threads where sampler cannot find them; use HotSpot");
}

uintptr_t java_thread_of(JNIEnv *jni, jobject thread) {
    return (uintptr_t)(*jni)->GetLongField(jni, thread, address_field);
}

int64_t java_thread_id(JNIEnv *jni, jobject thread) {
    return (*jni)->GetLongField(jni, thread, number_field);
}

void java_thread_name(JNIEnv *jni, jobject thread, char *out, size_t size) {
    if (!name_field) { /* Early updates of JDK 8 keep the name in a char[]. */
        jvm_thread_name(jni, thread, out, size);
        return;
    }
    jstring name = (*jni)->GetObjectField(jni, thread, name_field);
    jvm_string_text(jni, name, out, size);
    (*jni)->DeleteLocalRef(jni, name);
}

uintptr_t java_thread_id_offset(void) { return jvm_field_offset(number_field); }

uintptr_t java_thread_address_offset(void) { return jvm_field_offset(address_field); }

/* musl does not check a key, and has fewer than glibc. */
uintptr_t java_thread_current(void) {
    pthread_key_t known = key;
    return known == NO_KEY ? 0 : (uintptr_t)pthread_getspecific(known);
}

bool java_thread_is_current(uintptr_t thread) {
    for (pthread_key_t each = 0; key == NO_KEY && each < key_count; each++)
        if ((uintptr_t)pthread_getspecific(each) == thread)
            key = each;
    return java_thread_current() == thread;
}

JNIEnv *java_thread_jni(uintptr_t thread) {
    return jni_offset ? (JNIEnv *)(thread + jni_offset) : NULL;
}

pid_t java_thread_tid(uintptr_t thread) {
    return (pid_t)safe_fetch32(safe_fetch(thread + vm.thread_os) + vm.os_thread_id);
}

/* JDK 28 has no states for transitions, and numbers the others anew. */
static unsigned usual_state(unsigned state) {
    if (!vm.state_in_java || vm.state_in_java == THREAD_IN_JAVA)
        return state;
    if (state == vm.state_in_native || state == vm.state_in_vm)
        return state == vm.state_in_vm ? THREAD_IN_VM : THREAD_IN_NATIVE;
    if (state == vm.state_in_java || state == vm.state_blocked)
        return state == vm.state_blocked ? THREAD_BLOCKED : THREAD_IN_JAVA;
    return 0;
}

unsigned java_thread_state(uintptr_t thread) {
    unsigned state = safe_fetch32(thread + vm.thread_state);
    /* Pairs with the release in JavaThread::set_thread_state, which follows the anchor's stores. */
    atomic_thread_fence(memory_order_acquire);
    return usual_state(state);
}

uintptr_t java_thread_stack_high(uintptr_t thread) {
    return safe_fetch(thread + vm.thread_stack_base);
}

uintptr_t java_thread_stack_low(uintptr_t thread) {
    return java_thread_stack_high(thread) - safe_fetch(thread + vm.thread_stack_size);
}

/* The top of the thread's allocation buffer tells apart two calls that block at the same depth. */
uint64_t java_thread_signature(uintptr_t thread) {
    uint64_t hash =
        hash_word(java_thread_state(thread), safe_fetch(thread + vm.thread_anchor + vm.anchor_sp));
    hash = hash_word(hash, safe_fetch(thread + vm.thread_anchor + vm.anchor_pc));
    return hash_word(hash, safe_fetch(thread + vm.thread_buffer + vm.buffer_top));
}

void java_thread_prefetch(uintptr_t thread) {
    __builtin_prefetch((const void *)(thread + vm.thread_state));
    __builtin_prefetch((const void *)(thread + vm.thread_anchor));
    __builtin_prefetch((const void *)(thread + vm.thread_buffer + vm.buffer_top));
}

/* An object outside the allocation buffer adds to the thread's count of bytes instead. That is the
 * usual case in JDK 8's interpreter, which never asks for a new buffer. A collection takes the
 * buffer away, and adds its bytes to that count. */
uint64_t java_thread_allocation_mark(uintptr_t thread) {
    uintptr_t buffer = thread + vm.thread_buffer;
    return safe_fetch(thread + vm.thread_allocated) + safe_fetch(buffer + vm.buffer_top) -
           safe_fetch(buffer + vm.buffer_start);
}

uintptr_t java_thread_pending_monitor(uintptr_t thread) {
    return safe_fetch(thread + vm.thread_pending_monitor);
}

bool java_thread_wants_monitor(uintptr_t thread) { return java_thread_pending_monitor(thread); }

bool java_thread_is_in_wait(uintptr_t thread) {
    return safe_fetch(thread + vm.thread_waiting_monitor);
}

struct position java_thread_anchor(uintptr_t anchor) {
    /* Both fences pair with JavaFrameAnchor, whose owner sets sp last and clears it first. This one
     * lets a caller validate what it has read from a frame, by reading the anchor again. */
    atomic_thread_fence(memory_order_acquire);
    struct position frame = {.sp = safe_fetch(anchor + vm.anchor_sp)};
    atomic_thread_fence(memory_order_acquire);
    if (frame.sp) {
        frame.fp = safe_fetch(anchor + vm.anchor_fp);
        frame.pc = safe_fetch(anchor + vm.anchor_pc);
        if (!frame.pc) /* The JVM fills in the pc only when it needs it. */
            frame.pc = frame_link_pc(frame.sp);
    }
    return frame;
}

/* `frames` is a vframeArray, or 0. */
static bool read_deoptimisation(uintptr_t frames, uintptr_t *pc, struct position *caller) {
    if (!frames)
        return false;
    /* Two of HotSpot's `frame` objects, one after the other. */
    uintptr_t size = arch_frame_object_end(vm.deopt_caller - vm.deopt_frame),
              second = frames + vm.deopt_caller;
    *pc = safe_fetch(frames + vm.deopt_frame + ARCH_FRAME_OBJECT_PC);
    *caller = (struct position){
        .pc = safe_fetch(second + ARCH_FRAME_OBJECT_PC),
        .sp = safe_fetch(second + size + ARCH_FRAME_OBJECT_SP),
        .fp = safe_fetch(second + size + ARCH_FRAME_OBJECT_FP),
    };
    return true;
}

bool java_thread_deoptimising(uintptr_t thread, uintptr_t *pc, struct position *caller) {
    return features_has(FEATURE_DEOPT) &&
           read_deoptimisation(safe_fetch(thread + vm.thread_deopt), pc, caller);
}

/* The JVM moves its record from the one field to the next when it is done. */
bool java_thread_last_deoptimisation(uintptr_t thread, uintptr_t *pc, struct position *caller) {
    return vm.thread_last_deopt == vm.thread_deopt + sizeof thread &&
           !safe_fetch(thread + vm.thread_deopt) &&
           read_deoptimisation(safe_fetch(thread + vm.thread_last_deopt), pc, caller);
}
