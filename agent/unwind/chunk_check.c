#include "agent/unwind/chunk_check.h"

#include "agent/base/clock.h"
#include "agent/bytecode/assembler.h"
#include "agent/hotspot/features.h"
#include "agent/hotspot/flags.h"
#include "agent/hotspot/java_call.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/method_handle.h"
#include "agent/hotspot/method_ids.h"
#include "agent/unwind/stack_chunks.h"
#include <classfile_constants.h>
#include <poll.h>
#include <stdlib.h>

#define COMPILER_TIMEOUT (10 * SECOND)

#define CONTINUATION "jdk/internal/vm/Continuation"
#define SCOPE "L" CONTINUATION "Scope;"
/* Only a class of java.base may yield. */
#define TASK "jdk/internal/vm/SamplerCheck"

/* `run` calls `outer` again and again. That calls `inner`, which the compilers inline, and which
 * yields. */
enum { INNER, OUTER, RUN, DEPTH };
static const int call_bci[DEPTH] = {[INNER] = 3, [OUTER] = 2, [RUN] = 1};

enum { MOST_FRAMES = 32, YIELDS_PER_ROUND = 256, ATTEMPTS = 100 };

struct check {
    jobject task, continuation;
    struct method_handle methods[DEPTH];
    void *memory; /* For java_frames.h. */
    bool has_seen_compiled, has_missed_lock;
};

/* From the JDK on that names owners by their ids. */
static bool can_yield_with_lock(void) { return layout_has(vm.thread_current_id); }

static jclass define_task(JNIEnv *jni) {
    struct assembler assembler = {.name = TASK, .interface = "java/lang/Runnable"};
    uint16_t scope = assembler_member(&assembler, FIELD_REFERENCE, TASK, "scope", SCOPE);
    uint16_t yield =
        assembler_member(&assembler, METHOD_REFERENCE, CONTINUATION, "yield", "(" SCOPE ")Z");
    uint16_t inner = assembler_member(&assembler, METHOD_REFERENCE, TASK, "inner", "()Z");
    uint16_t outer = assembler_member(&assembler, METHOD_REFERENCE, TASK, "outer", "()Z");
    /* clang-format off */
    const uint8_t inner_code[] = {
        JVM_OPC_getstatic, U2(scope), JVM_OPC_invokestatic, U2(yield), JVM_OPC_ireturn};
    const uint8_t outer_code[] = {
        JVM_OPC_nop, JVM_OPC_nop, JVM_OPC_invokestatic, U2(inner), JVM_OPC_ireturn};
    const uint8_t run_code[] = {
        JVM_OPC_nop, JVM_OPC_invokestatic, U2(outer), JVM_OPC_ifne, U2(0xfffc), JVM_OPC_return};
    /* clang-format on */
    assembler_add_field(&assembler, (struct member){ACC_STATIC, "scope", SCOPE, .code = NULL});
    assembler_add_method(&assembler, (struct member){ACC_STATIC, "inner", "()Z", inner_code,
                                                     .size = sizeof inner_code});
    assembler_add_method(&assembler, (struct member){ACC_STATIC, "outer", "()Z", outer_code,
                                                     .size = sizeof outer_code});
    assembler_add_method(
        &assembler, (struct member){ACC_PUBLIC | (can_yield_with_lock() ? ACC_SYNCHRONIZED : 0),
                                    "run", "()V", run_code, .size = sizeof run_code});
    return assembler_define(&assembler, jni);
}

/* Initialises the class, and has continuation.h inspect it. */
static jclass find_class(JNIEnv *jni, const char *name) {
    jclass type = (*jni)->ExceptionCheck(jni) ? NULL : (*jni)->FindClass(jni, name);
    if (type)
        method_ids_make(jni, type);
    return type;
}

static bool prepare(JNIEnv *jni, struct check *check) {
    jclass type = define_task(jni);
    check->methods[INNER] = java_call_find_static(jni, type, "inner", "()Z");
    check->methods[OUTER] = java_call_find_static(jni, type, "outer", "()Z");
    check->methods[RUN] = java_call_find(jni, type, "run", "()V");
    find_class(jni, "jdk/internal/vm/StackChunk");
    jclass continuation = find_class(jni, CONTINUATION);
    jobject scope =
        java_call_new(jni, find_class(jni, CONTINUATION "Scope"), "(Ljava/lang/String;)V",
                      continuation ? (*jni)->NewStringUTF(jni, TASK) : NULL);
    if (!type || !scope)
        return false;
    (*jni)->SetStaticObjectField(jni, type, (*jni)->GetStaticFieldID(jni, type, "scope", SCOPE),
                                 scope);
    check->task = (*jni)->AllocObject(jni, type);
    check->continuation =
        java_call_new(jni, continuation, "(" SCOPE "Ljava/lang/Runnable;)V", scope, check->task);
    return check->continuation != NULL;
}

/* The task's frames lie between the JDK's own. */
static bool has_task(struct check *check, const struct frames *frames) {
    unsigned found = 0;
    for (unsigned i = 0; i < frames->count && found < DEPTH; i++) {
        uint64_t frame = frames->words[i];
        bool is_next = frame_has_handle(frame) && frame_bci(frame) == call_bci[found] &&
                       frame_handle(frame).bits == check->methods[found].bits;
        if (found && !is_next)
            return false;
        check->has_seen_compiled |= found == OUTER && frame_kind(frame) != KIND_INTERPRETED;
        found += is_next;
    }
    return found == DEPTH;
}

static bool read_chunks(struct check *check, jweak continuation, jweak task) {
    struct continuation_reader source = {.thread = 0};
    if (!heap_begin(&source.heap))
        return false;
    source.continuation = heap_reference(&source.heap, continuation);
    uint64_t words[MOST_FRAMES];
    struct frames frames = {words, 0, MOST_FRAMES};
    struct java_frames *java = java_frames_begin(check->memory, &frames);
    java_frames_decode_rest(java);
    bool is_whole = stack_chunks_add_all(java, &source, MOST_FRAMES - 1);
    java_frames_finish(java, 0, NULL);
    uintptr_t lock = heap_reference(&source.heap, task);
    bool has_lock = continuation_has_on_lock_stack(source.heap, source.continuation, lock);
    if (!is_whole || !heap_is_valid(&source.heap))
        return false;
    check->has_missed_lock |= has_lock != can_yield_with_lock();
    return has_task(check, &frames);
}

/* A collection can spoil an attempt. The next yield renews the references that lead to the frames.
 */
static bool yield_and_read(JNIEnv *jni, struct check *check) {
    bool agrees = false;
    for (int i = 0; !agrees && i < ATTEMPTS; i++) {
        java_call(jni, check->continuation, "run", "()V");
        if (java_call_failed(jni))
            return false;
        jweak continuation = (*jni)->NewWeakGlobalRef(jni, check->continuation);
        jweak task = (*jni)->NewWeakGlobalRef(jni, check->task);
        agrees = read_chunks(check, continuation, task);
        (*jni)->DeleteWeakGlobalRef(jni, continuation);
        (*jni)->DeleteWeakGlobalRef(jni, task);
    }
    return agrees;
}

static bool run_until_compiled(JNIEnv *jni, struct check *check) {
    int64_t deadline = now() + COMPILER_TIMEOUT;
    bool has_compiler = flags_is_on("UseCompiler");
    while (yield_and_read(jni, check) && now() < deadline) {
        if (check->has_seen_compiled || !has_compiler)
            return true;
        for (int i = 0; i < YIELDS_PER_ROUND; i++)
            java_call(jni, check->continuation, "run", "()V");
        poll(NULL, 0, 1);
    }
    return false;
}

void chunk_check(JNIEnv *jni) {
    const bool *has_continuations = flags_address("VMContinuations");
    if (!vm.has_virtual_threads || (has_continuations && !*has_continuations))
        return;
    struct check check = {.memory = calloc(1, java_frames_size(MOST_FRAMES))};
    bool agrees = check.memory && features_has(FEATURE_OBJECTS) && prepare(jni, &check) &&
                  run_until_compiled(jni, &check);
    if (java_call_failed(jni) || !agrees)
        features_turn_off(FEATURE_CHUNKS);
    if (!agrees || check.has_missed_lock)
        features_turn_off(FEATURE_MONITORS);
    free(check.memory);
}
