#include "agent/calls/loaded_code.h"

#include "agent/bytecode/loops.h"
#include "agent/calls/helper.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/jvmti_method.h"

struct loaded_code loaded_code_open(jclass type) {
    struct loaded_code code = {0};
    jint count, size;
    code.is_readable =
        (*jvm.ti)->GetConstantPool(jvm.ti, type, &count, &size, &code.pool) == JVMTI_ERROR_NONE &&
        classfile_open_pool(&code.file, code.pool, (size_t)size, (uint16_t)count);
    return code;
}

void loaded_code_close(struct loaded_code *code) {
    classfile_close(&code->file);
    (*jvm.ti)->Deallocate(jvm.ti, code->pool);
}

/* The method's bytecode. The caller deallocates the cursor's `at`, which is NULL on failure. */
static struct cursor read_method(const struct loaded_code *code, struct method_handle method) {
    jint size;
    unsigned char *bytes = code->is_readable ? jvmti_method_code(method, &size) : NULL;
    return bytes ? (struct cursor){bytes, bytes + size, false} : (struct cursor){0};
}

bool loaded_code_is_rewritten(const struct loaded_code *code, struct method_handle method,
                              enum purpose purpose) {
    struct cursor bytes = read_method(code, method);
    bool is_rewritten = classfile_calls(&code->file, bytes, HELPER_CLASS, purpose);
    (*jvm.ti)->Deallocate(jvm.ti, (unsigned char *)bytes.at);
    return is_rewritten;
}

bool loaded_code_may_run_long(const struct loaded_code *code, struct method_handle method,
                              uint32_t bci) {
    struct cursor bytes = read_method(code, method);
    bool may_run_long = !bytes.at || loops_may_run_long(&code->file, bytes, bci);
    (*jvm.ti)->Deallocate(jvm.ti, (unsigned char *)bytes.at);
    return may_run_long;
}
