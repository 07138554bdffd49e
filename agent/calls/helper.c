/* The helper class calls only native methods, so any class of the JDK can be counted without
 * recursion; on its fast path they are all intrinsics. It is assembled at run time because those
 * methods have different names in different JDKs, and so that the tables' addresses are constants.
 * In Java it would read:
 *
 *   public static void count(int slot) {
 *       long id = U.getLong(Thread.currentCarrierThread(), ID_OFFSET);
 *       long block = U.getLong(null, PLACES + (char) id * 8L) + NOBODY;
 *       if (U.getLong(null, block) == ~id) {
 *           long at = block + COUNTS + slot * 8L;
 *           U.putLong(null, at, U.getLong(null, at) + 1);
 *       } else {
 *           miss(slot, id);
 *       }
 *   }
 *
 *   public static void check(int slot) {
 *       count(slot);
 *       long at = LEFT + slot * 8L, left;
 *       do {
 *           if ((left = U.getLong(null, at)) == 0) return;
 *       } while (!U.compareAndSetLong(null, at, left, left - 1));
 *       if (left == 1) cross(slot);
 *   }
 *
 * `begin`, `end` and `fail` (see rewrite.h) only call native methods. With call_clock.h, such a
 * call takes less time than System.nanoTime() does. */
#include "agent/calls/helper.h"

#include "agent/bytecode/assembler.h"
#include "agent/bytecode/rewrite.h"
#include "agent/calls/call_counts.h"
#include "agent/calls/call_times.h"
#include "agent/calls/methods.h"
#include "agent/calls/recompilation.h"
#include "agent/hotspot/bind.h"
#include "agent/hotspot/java_call.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/layout.h"
#include <classfile_constants.h>
#include <stddef.h>
#include <stdio.h>

_Static_assert(CALL_COUNTS_PLACE_BITS == 16, "i2c picks the place");

static const char *const inlined_and_hidden[] = {
    "Ljava/lang/invoke/ForceInline;", "Ljava/lang/invoke/LambdaForm$Hidden;",
    "Ljdk/internal/vm/annotation/ForceInline;", "Ljdk/internal/vm/annotation/Hidden;", NULL};

/* Keeps a method out of the stack trace of a StackOverflowError. */
static const char *const hidden[] = {"Ljava/lang/invoke/LambdaForm$Hidden;",
                                     "Ljdk/internal/vm/annotation/Hidden;", NULL};

void (*_Atomic helper_on_timed_call)(uint32_t number, int64_t nanos);

static jclass helper, class_type;
static struct method_handle for_name;
static bool is_ready, is_counting = true;

/* Constant pool indexes: the field U, Unsafe.getLong and Unsafe.putLong. */
struct uses {
    uint16_t unsafe, get, put;
};

#define OP(name) JVM_OPC_##name
#define UNSAFE_AND_NULL OP(getstatic), U2(uses.unsafe), OP(aconst_null)
#define TIMES_8 OP(iconst_3), OP(ishl), OP(i2l)
#define ADD(constant) OP(ldc2_w), U2(constant), OP(ladd)
#define CALL(method) OP(invokevirtual), U2(method)

static uint16_t own_method(struct assembler *assembler, const char *name, const char *descriptor) {
    return assembler_member(assembler, METHOD_REFERENCE, HELPER_CLASS, name, descriptor);
}

static void add_public(struct assembler *assembler, const char *name, const uint8_t *code,
                       size_t size) {
    assembler_add_method(assembler, (struct member){ACC_PUBLIC | ACC_STATIC, name, "(I)V", code,
                                                    size, .annotations = inlined_and_hidden});
}

static void add_count(struct assembler *assembler, struct uses uses) {
    uint16_t thread = assembler_member(
        assembler, METHOD_REFERENCE, "java/lang/Thread",
        vm.has_virtual_threads ? "currentCarrierThread" : "currentThread", "()Ljava/lang/Thread;");
    uint16_t id_offset = assembler_long(assembler, java_thread_id_offset());
    uint16_t places = assembler_long(assembler, (uintptr_t)call_counts_tables.places);
    uint16_t nobody = assembler_long(assembler, (uintptr_t)call_counts_tables.nobody);
    uint16_t counts = assembler_long(assembler, offsetof(struct slots_block, counts));
    uint16_t miss = own_method(assembler, "miss", "(IJ)V");
    /* clang-format off */
    const uint8_t code[] = {
        OP(getstatic), U2(uses.unsafe), OP(invokestatic), U2(thread), OP(ldc2_w), U2(id_offset),
        CALL(uses.get), OP(lstore_1),
        UNSAFE_AND_NULL, OP(lload_1), OP(l2i), OP(i2c), TIMES_8, ADD(places), CALL(uses.get),
        ADD(nobody), OP(lstore_3),
        UNSAFE_AND_NULL, OP(lload_3), CALL(uses.get),
        OP(lload_1), OP(iconst_m1), OP(i2l), OP(lxor), OP(lcmp), OP(ifeq), U2(9),
        OP(iload_0), OP(lload_1), OP(invokestatic), U2(miss), OP(return),
        OP(iload_0), TIMES_8, OP(lload_3), OP(ladd), ADD(counts), OP(lstore_3),
        UNSAFE_AND_NULL, OP(lload_3), UNSAFE_AND_NULL, OP(lload_3), CALL(uses.get),
        OP(lconst_1), OP(ladd), CALL(uses.put), OP(return)};
    /* clang-format on */
    add_public(assembler, HELPER_COUNT, code, sizeof code);
}

static void add_check(struct assembler *assembler, struct uses uses) {
    uint16_t count = own_method(assembler, HELPER_COUNT, "(I)V");
    uint16_t cross = own_method(assembler, "cross", "(I)V");
    uint16_t left = assembler_long(assembler, (uintptr_t)call_counts_tables.left);
    uint16_t swap = assembler_member(assembler, METHOD_REFERENCE, bind_unsafe(),
                                     vm.has_modules ? "compareAndSetLong" : "compareAndSwapLong",
                                     "(Ljava/lang/Object;JJJ)Z");
    /* clang-format off */
    const uint8_t code[] = {
        OP(iload_0), OP(invokestatic), U2(count),
        OP(iload_0), TIMES_8, ADD(left), OP(lstore_1),
        UNSAFE_AND_NULL, OP(lload_1), CALL(uses.get), OP(lstore_3),
        OP(lload_3), OP(lconst_0), OP(lcmp), OP(ifne), U2(4), OP(return),
        UNSAFE_AND_NULL, OP(lload_1), OP(lload_3), OP(lload_3), OP(lconst_1), OP(lsub), CALL(swap),
        OP(ifeq), U2((uint16_t)-28),
        OP(lload_3), OP(lconst_1), OP(lcmp), OP(ifne), U2(7),
        OP(iload_0), OP(invokestatic), U2(cross),
        OP(return)};
    /* clang-format on */
    add_public(assembler, HELPER_CHECK, code, sizeof code);
}

/* Where the stack is nearly full, it must be the entry that overflows, and not the exit of a method
 * that has done its work. So `begin` has over a page of unused locals. Compiled code has no slots
 * for them, but checks that the stack would have room for them in the interpreter. */
static void add_timing(struct assembler *assembler, bool times) {
    enum { MORE_LOCALS = 520 };
    uint16_t enter = own_method(assembler, "enter", "(I)J"),
             leave = own_method(assembler, "leave", "(JIZ)V");
    const uint8_t begin[] = {OP(iload_0), OP(invokestatic), U2(enter), OP(lreturn)};
    const uint8_t zero[] = {OP(lconst_0), OP(lreturn)};
    assembler_add_method(assembler,
                         (struct member){ACC_PUBLIC | ACC_STATIC, REWRITE_BEGIN, "(I)J",
                                         times ? begin : zero, times ? sizeof begin : sizeof zero,
                                         inlined_and_hidden, MORE_LOCALS});
    for (int has_thrown = 0; has_thrown < 2; has_thrown++) {
        const uint8_t end[] = {OP(lload_0),      OP(iload_2), OP(iconst_0) + has_thrown,
                               OP(invokestatic), U2(leave),   JVM_OPC_return};
        size_t skipped = times ? 0 : sizeof end - 1;
        assembler_add_method(assembler,
                             (struct member){ACC_PUBLIC | ACC_STATIC,
                                             has_thrown ? REWRITE_FAIL : REWRITE_END, "(JI)V",
                                             end + skipped, sizeof end - skipped,
                                             .annotations = inlined_and_hidden});
    }
}

static struct uses add_unsafe(struct assembler *assembler) {
    char type[64], getter[64];
    snprintf(type, sizeof type, "L%s;", bind_unsafe());
    snprintf(getter, sizeof getter, "()L%s;", bind_unsafe());
    struct uses uses = {.unsafe =
                            assembler_member(assembler, FIELD_REFERENCE, HELPER_CLASS, "U", type)};
    uses.get = assembler_member(assembler, METHOD_REFERENCE, bind_unsafe(), "getLong",
                                "(Ljava/lang/Object;J)J");
    uses.put = assembler_member(assembler, METHOD_REFERENCE, bind_unsafe(), "putLong",
                                "(Ljava/lang/Object;JJ)V");
    uint16_t get =
        assembler_member(assembler, METHOD_REFERENCE, bind_unsafe(), "getUnsafe", getter);
    const uint8_t code[] = {OP(invokestatic), U2(get), OP(putstatic), U2(uses.unsafe), OP(return )};
    assembler_add_field(assembler,
                        (struct member){ACC_STATIC | ACC_FINAL, "U", type, .code = NULL});
    assembler_add_method(assembler,
                         (struct member){ACC_STATIC, "<clinit>", "()V", code, .size = sizeof code});
    return uses;
}

static void JNICALL miss(JNIEnv *jni, jclass type, jint slot, jlong id) {
    (void)jni, (void)type;
    call_counts_miss((uint32_t)slot, id);
}

static void JNICALL cross(JNIEnv *jni, jclass type, jint slot) {
    (void)jni, (void)type;
    methods_mark_hot((uint32_t)slot);
}

static jlong JNICALL enter(JNIEnv *jni, jclass type, jint number) {
    (void)jni, (void)type;
    return call_times_enter((uint32_t)number);
}

static void JNICALL leave(JNIEnv *jni, jclass type, jlong start, jint number, jboolean has_thrown) {
    (void)jni, (void)type;
    int64_t nanos = call_times_leave((uint32_t)number, start, has_thrown);
    if (nanos >= MIN_SLOW && helper_on_timed_call)
        helper_on_timed_call((uint32_t)number, nanos);
}

static const JNINativeMethod natives[] = {{"miss", "(IJ)V", (void *)miss},
                                          {"cross", "(I)V", (void *)cross},
                                          {"enter", "(I)J", (void *)enter},
                                          {"leave", "(JIZ)V", (void *)leave}};

enum { NATIVE_COUNT = sizeof natives / sizeof *natives };

static struct assembler assemble(bool counts) {
    static const uint8_t nothing[] = {JVM_OPC_return};
    struct assembler assembler = {.name = HELPER_CLASS};
    struct uses uses = add_unsafe(&assembler);
    if (counts) {
        add_count(&assembler, uses);
        add_check(&assembler, uses);
    } else {
        add_public(&assembler, HELPER_COUNT, nothing, sizeof nothing);
        add_public(&assembler, HELPER_CHECK, nothing, sizeof nothing);
    }
    add_timing(&assembler, counts);
    for (int i = 0; i < NATIVE_COUNT; i++)
        assembler_add_method(&assembler,
                             (struct member){ACC_STATIC | ACC_NATIVE, natives[i].name,
                                             natives[i].signature, .annotations = hidden});
    return assembler;
}

static jclass define(JNIEnv *jni) {
    struct assembler assembler = assemble(true);
    return assembler_define(&assembler, jni);
}

/* The last lookup is there to initialise the class, so that rewritten code does not have to. */
bool helper_define(JNIEnv *jni) {
    if (is_ready || !call_counts_begin() || (!helper && !(helper = define(jni))))
        return is_ready;
    jclass type = (*jni)->GetObjectClass(jni, helper);
    class_type = class_type ? class_type : (*jni)->NewGlobalRef(jni, type);
    for_name = java_call_find_static(
        jni, type, "forName", "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;");
    bool is_bound = class_type && for_name.bits;
    for (int i = 0; i < NATIVE_COUNT && is_bound; i++)
        is_bound = bind_native(jni, helper, natives[i]);
    is_ready = is_bound && java_call_find_static(jni, helper, HELPER_COUNT, "(I)V").bits;
    (*jni)->ExceptionClear(jni);
    return is_ready;
}

bool helper_set_counting(JNIEnv *jni, bool counts) {
    if (counts == is_counting)
        return true;
    struct assembler assembler = assemble(counts);
    struct buffer file = assembler_finish(&assembler);
    jvmtiClassDefinition definition = {helper, (jint)file.size, file.data};
    recompilation_raise_limit();
    if (!file.failed && (*jvm.ti)->RedefineClasses(jvm.ti, 1, &definition) == JVMTI_ERROR_NONE)
        is_counting = counts;
    (*jni)->ExceptionClear(jni);
    buffer_free(&file);
    return counts == is_counting;
}

bool helper_is_counting(void) { return is_counting; }

jclass helper_find_class(JNIEnv *jni, const char *name, jobject loader) {
    jstring text = (*jni)->NewStringUTF(jni, name);
    jobject found =
        text ? java_call_by_handle(jni, class_type, for_name, text, JNI_FALSE, loader) : NULL;
    (*jni)->ExceptionClear(jni);
    (*jni)->DeleteLocalRef(jni, text);
    return found;
}

bool helper_is_seen_by(JNIEnv *jni, jobject loader) {
    if (!loader)
        return true;
    jclass found = helper_find_class(jni, "java.lang.SamplerCalls", loader);
    bool is_seen = (*jni)->IsSameObject(jni, found, helper);
    (*jni)->DeleteLocalRef(jni, found);
    return is_seen;
}
