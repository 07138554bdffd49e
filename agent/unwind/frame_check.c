#include "agent/unwind/frame_check.h"

#include "agent/base/clock.h"
#include "agent/bytecode/assembler.h"
#include "agent/hotspot/features.h"
#include "agent/hotspot/flags.h"
#include "agent/hotspot/java_call.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/layout_check.h"
#include "agent/hotspot/method_handle.h"
#include "agent/hotspot/scope.h"
#include "agent/unwind/stack.h"
#include <classfile_constants.h>
#include <poll.h>

#define COMPILER_TIMEOUT (10 * SECOND)

#define CLASS "sampler/boot/FrameCheck"
#define OUTER_DESCRIPTOR "(L" CLASS ";)V"

/* `outer` calls `middle`, which the compilers inline, and that calls the native method `inner`. */
enum { DEPTH = 3, CALLS_PER_ROUND = 256 };

/* JVMTI's frames, and what has been found of them. */
struct trace {
    jvmtiFrameInfo frames[DEPTH];
    jint count, found;
    /* Of `outer`, if that is compiled: its Method, its return address, and that address as it is in
     * the stack. */
    uintptr_t compiled, pc, stored_pc;
    struct position caller;
};

static struct {
    bool is_wanted, has_run, differs, has_seen_compiled;
    struct trace deoptimised; /* All zeros unless it agreed. */
} check;

static bool is_next(struct trace *trace, uintptr_t method, int bci) {
    if (trace->found == trace->count)
        return false;
    const jvmtiFrameInfo *frame = &trace->frames[trace->found++];
    return method_handle_is_of(method_handle_of_id(frame->method), method) &&
           frame->location == bci;
}

/* Compares the methods of one physical frame, and moves on to its caller. */
static bool step(const struct stack *stack, struct position *at, struct trace *trace) {
    struct blob blob;
    uintptr_t method;
    int bci;
    if (!code_find(at->pc, &blob) || blob.kind == BLOB_STUB)
        return false;
    if (blob.kind == BLOB_INTERPRETER) {
        bool agrees =
            stack_read_interpreted(stack, *at, &method, &bci) && is_next(trace, method, bci);
        *at = stack_unwind_interpreted(*at);
        return agrees;
    }
    trace->stored_pc = at->pc;
    trace->pc = code_original_pc(&blob, at->pc, at->sp);
    struct scope scope = scope_at(&blob, trace->pc - 1);
    *at = stack_unwind_sized(*at, blob.frame_size);
    if (blob.kind == BLOB_NATIVE_METHOD)
        return is_next(trace, code_method(&blob), -1);
    method = 0;
    while (scope_next(&scope, &method, &bci))
        if (!is_next(trace, method, bci))
            return false;
    trace->compiled = trace->found == DEPTH ? method : 0;
    return method && method == code_method(&blob);
}

static bool compare_frames(struct trace *trace) {
    uintptr_t thread = java_thread_current();
    struct stack stack = {java_thread_stack_low(thread), java_thread_stack_high(thread), thread};
    *trace = (struct trace){.count = 0};
    (*jvm.ti)->GetStackTrace(jvm.ti, NULL, 0, DEPTH, trace->frames, &trace->count);
    struct position at = java_thread_anchor(thread + vm.thread_anchor);
    while (trace->found < DEPTH)
        if (!step(&stack, &at, trace))
            return false;
    trace->caller = at;
    return code_is_entry(at.pc) && stack_read_entry(&stack, at, &at);
}

/* The compilers inlined `middle` because nothing overrode it. So once a subclass does, the JVM
 * deoptimises the frame of `outer`. */
static void deoptimise(JNIEnv *jni) {
    struct assembler assembler = {.name = CLASS "Subclass", .parent = CLASS};
    const uint8_t code[] = {JVM_OPC_return};
    assembler_add_method(&assembler,
                         (struct member){ACC_PUBLIC, "middle", "()V", code, .size = sizeof code});
    java_call_find(jni, assembler_define(&assembler, jni), "middle", "()V");
    struct trace trace;
    if (!java_call_failed(jni) && compare_frames(&trace) && trace.compiled &&
        trace.pc != trace.stored_pc)
        check.deoptimised = trace;
}

/* The JVM has replaced the frame by now, and still has its record of that. */
static bool is_deoptimisation_readable(void) {
    const struct trace *known = &check.deoptimised;
    uintptr_t pc;
    struct position caller;
    return known->pc && java_thread_last_deoptimisation(java_thread_current(), &pc, &caller) &&
           pc == known->pc && caller.pc == known->caller.pc && caller.sp == known->caller.sp &&
           caller.fp == known->caller.fp;
}

static void JNICALL inner(JNIEnv *jni, jclass type) {
    (void)type;
    struct trace trace;
    if (!check.is_wanted)
        return;
    check.has_run = true;
    check.differs |= !compare_frames(&trace);
    if (check.differs || !trace.compiled)
        return;
    check.has_seen_compiled = true;
    deoptimise(jni);
}

/* The no-ops give each call a bytecode index of its own. */
static jclass define_class(JNIEnv *jni) {
    struct assembler assembler = {.name = CLASS, .is_extensible = true};
    uint16_t calls_middle = assembler_member(&assembler, METHOD_REFERENCE, CLASS, "middle", "()V");
    uint16_t calls_inner = assembler_member(&assembler, METHOD_REFERENCE, CLASS, "inner", "()V");
    const uint8_t outer[] = {JVM_OPC_nop, JVM_OPC_aload_0, JVM_OPC_invokevirtual, U2(calls_middle),
                             JVM_OPC_return};
    const uint8_t middle[] = {JVM_OPC_nop, JVM_OPC_invokestatic, U2(calls_inner), JVM_OPC_return};
    assembler_add_method(&assembler, (struct member){ACC_STATIC, "outer", OUTER_DESCRIPTOR, outer,
                                                     .size = sizeof outer});
    assembler_add_method(
        &assembler, (struct member){ACC_PUBLIC, "middle", "()V", middle, .size = sizeof middle});
    assembler_add_method(&assembler,
                         (struct member){ACC_STATIC | ACC_NATIVE, "inner", "()V", .code = NULL});
    jclass type = assembler_define(&assembler, jni);
    JNINativeMethod native = {"inner", "()V", (void *)inner};
    return type && (*jni)->RegisterNatives(jni, type, &native, 1) == JNI_OK ? type : NULL;
}

static void call(JNIEnv *jni, jclass type, jobject object, int times, bool is_compared) {
    check.is_wanted = is_compared;
    for (int i = 0; object && i < times; i++)
        java_call_static(jni, type, "outer", OUTER_DESCRIPTOR, object);
}

bool frame_check(JNIEnv *jni, struct error *err) {
    jclass type = define_class(jni);
    jobject object = type ? (*jni)->AllocObject(jni, type) : NULL;
    int64_t deadline = now() + COMPILER_TIMEOUT;
    bool has_compiler = flags_is_on("UseCompiler");
    call(jni, type, object, 1, true);
    while (check.has_run && !check.differs && has_compiler && !check.has_seen_compiled &&
           now() < deadline) {
        call(jni, type, object, CALLS_PER_ROUND, false);
        poll(NULL, 0, 1);
        call(jni, type, object, 1, true);
    }
    if (has_compiler && !is_deoptimisation_readable())
        features_turn_off(FEATURE_DEOPT);
    if (java_call_failed(jni) || !check.has_run || check.differs)
        return layout_check_refuse("frames", err);
    return check.has_seen_compiled || !has_compiler ||
           error_set(
               err,
               "this JVM is of Java %d, and compiled no code on which sampler " SAMPLER_VERSION
               " could check its layout; use a newer sampler",
               vm.java_version);
}
