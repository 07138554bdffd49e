#include "agent/unwind/frame_check.h"

#include "agent/base/clock.h"
#include "agent/bytecode/assembler.h"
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

/* `outer` calls `middle`, which the compilers inline, and that calls the native method `inner`. */
enum { DEPTH = 3, CALLS_PER_ROUND = 256 };

static struct { bool is_wanted, has_run, differs, has_seen_compiled; } check;

/* JVMTI's frames, and how many of them have been found. */
struct trace {
    jvmtiFrameInfo frames[DEPTH];
    jint count, found;
};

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
    struct scope scope = scope_at(&blob, code_original_pc(&blob, at->pc, at->sp) - 1);
    *at = stack_unwind_sized(*at, blob.frame_size);
    if (blob.kind == BLOB_NATIVE_METHOD)
        return is_next(trace, code_method(&blob), -1);
    method = 0;
    while (scope_next(&scope, &method, &bci))
        if (!is_next(trace, method, bci))
            return false;
    check.has_seen_compiled |= trace->found == DEPTH;
    return method && method == code_method(&blob);
}

static bool compare_frames(void) {
    uintptr_t thread = java_thread_current();
    struct stack stack = {java_thread_stack_low(thread), java_thread_stack_high(thread), thread};
    struct trace trace = {.count = 0};
    (*jvm.ti)->GetStackTrace(jvm.ti, NULL, 0, DEPTH, trace.frames, &trace.count);
    struct position at = java_thread_anchor(thread + vm.thread_anchor);
    while (trace.found < DEPTH)
        if (!step(&stack, &at, &trace))
            return false;
    return code_is_entry(at.pc) && stack_read_entry(&stack, at, &at);
}

static void JNICALL inner(JNIEnv *jni, jclass type) {
    (void)jni, (void)type;
    if (check.is_wanted) {
        check.has_run = true;
        check.differs |= !compare_frames();
    }
}

/* The no-ops give each call a bytecode index of its own. */
static void add_caller(struct assembler *assembler, const char *name, const char *callee,
                       size_t bci) {
    uint16_t called = assembler_member(assembler, METHOD_REFERENCE, assembler->name, callee, "()V");
    const uint8_t code[] = {JVM_OPC_nop, JVM_OPC_nop, JVM_OPC_invokestatic, U2(called),
                            JVM_OPC_return};
    size_t skipped = 2 - bci;
    assembler_add_method(assembler, (struct member){ACC_STATIC, name, "()V", code + skipped,
                                                    .size = sizeof code - skipped});
}

static jclass define_class(JNIEnv *jni) {
    struct assembler assembler = {.name = "sampler/boot/FrameCheck"};
    add_caller(&assembler, "outer", "middle", 2);
    add_caller(&assembler, "middle", "inner", 1);
    assembler_add_method(&assembler,
                         (struct member){ACC_STATIC | ACC_NATIVE, "inner", "()V", .code = NULL});
    jclass type = assembler_define(&assembler, jni);
    JNINativeMethod native = {"inner", "()V", (void *)inner};
    return type && (*jni)->RegisterNatives(jni, type, &native, 1) == JNI_OK ? type : NULL;
}

static void call(JNIEnv *jni, jclass type, int times, bool is_compared) {
    check.is_wanted = is_compared;
    for (int i = 0; i < times; i++)
        java_call_static(jni, type, "outer", "()V");
}

bool frame_check(JNIEnv *jni, struct error *err) {
    jclass type = define_class(jni);
    int64_t deadline = now() + COMPILER_TIMEOUT;
    bool has_compiler = flags_is_on("UseCompiler");
    call(jni, type, 1, true);
    while (check.has_run && !check.differs && has_compiler && !check.has_seen_compiled &&
           now() < deadline) {
        call(jni, type, CALLS_PER_ROUND, false);
        poll(NULL, 0, 1);
        call(jni, type, 1, true);
    }
    if (java_call_failed(jni) || !check.has_run || check.differs)
        return layout_check_refuse("frames", err);
    return check.has_seen_compiled || !has_compiler ||
           error_set(
               err,
               "this JVM is of Java %d, and compiled no code on which sampler " SAMPLER_VERSION
               " could check its layout; use a newer sampler",
               vm.java_version);
}
