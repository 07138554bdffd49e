/* RegisterNatives prints a warning unless the second Java frame on the stack has the same class
 * loader as the method being bound. So it is called from beneath two frames of a class that we
 * define in the boot loader. */
#include "agent/hotspot/bind.h"

#include "agent/bytecode/assembler.h"
#include "agent/hotspot/java_call.h"
#include "agent/hotspot/layout.h"
#include <classfile_constants.h>

static jclass binder;
static JNINativeMethod wanted;

static jboolean JNICALL bind_now(JNIEnv *jni, jclass own, jclass type) {
    (void)own;
    return (*jni)->RegisterNatives(jni, type, &wanted, 1) == JNI_OK;
}

#define DESCRIPTOR "(Ljava/lang/Class;)Z"

static bool define_binder(JNIEnv *jni) {
    struct assembler assembler = {.name = "sampler/boot/Binder"};
    uint16_t inner =
        assembler_member(&assembler, METHOD_REFERENCE, assembler.name, "inner", DESCRIPTOR);
    const uint8_t code[] = {JVM_OPC_aload_0, JVM_OPC_invokestatic, U2(inner), JVM_OPC_ireturn};
    assembler_add_method(
        &assembler, (struct member){ACC_STATIC, "outer", DESCRIPTOR, code, .size = sizeof code});
    assembler_add_method(
        &assembler, (struct member){ACC_STATIC | ACC_NATIVE, "inner", DESCRIPTOR, .code = NULL});
    binder = assembler_define(&assembler, jni);
    return binder &&
           (*jni)->RegisterNatives(
               jni, binder, &(JNINativeMethod){"inner", DESCRIPTOR, (void *)bind_now}, 1) == JNI_OK;
}

bool bind_native(JNIEnv *jni, jclass type, JNINativeMethod method) {
    wanted = method;
    bool is_bound = (binder || define_binder(jni)) &&
                    java_call_static(jni, binder, "outer", DESCRIPTOR, type).z;
    return !java_call_failed(jni) && is_bound;
}

const char *bind_unsafe(void) {
    return vm.has_modules ? "jdk/internal/misc/Unsafe" : "sun/misc/Unsafe";
}
