#include "agent/hotspot/jvm_imports.h"

#include "agent/hotspot/layout.h"
#include "agent/symbols/imports.h"
#include "agent/symbols/modules.h"

static bool is_in_jvm(const void *address) {
    struct module module;
    return modules_find((uintptr_t)address, &module) && module.role == MODULE_JVM;
}

/* This avoids dlsym and dladdr, which wait while any thread loads a library. That can hang. */
bool jvm_imports_hook(struct jvm_import *import, bool is_wanted) {
    if (is_wanted == import->is_hooked || !vm.library)
        return import->is_hooked;
    void *before = imports_exchange(vm.library, import->name,
                                    is_wanted ? import->hook : jvm_imports_next(import));
    if (!before)
        return import->is_hooked;
    /* An import that is not bound yet leads to the JVM's own PLT, which would overwrite the hook.
     */
    if (is_wanted && !is_in_jvm(before))
        import->next = before;
    import->is_hooked = is_wanted || before != import->hook;
    if (!is_wanted && import->is_hooked)
        imports_exchange(vm.library, import->name, before);
    return import->is_hooked;
}
