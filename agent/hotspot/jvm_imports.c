#include "agent/hotspot/jvm_imports.h"

#include "agent/hotspot/layout.h"
#include "agent/symbols/imports.h"
#include <dlfcn.h>

/* glibc's link map of a library is also its dlopen handle. */
static void *library_of(const void *address) {
    Dl_info info;
    void *library = NULL;
    return address && dladdr1(address, &info, &library, RTLD_DL_LINKMAP) ? library : NULL;
}

bool jvm_imports_hook(struct jvm_import *import, bool is_wanted) {
    void *jvm = is_wanted == import->is_hooked ? NULL : library_of(vm.async_get_call_trace);
    if (jvm && !import->next)
        import->next = dlsym(RTLD_DEFAULT, import->name);
    void *before = jvm && import->next ? imports_exchange(jvm, import->name,
                                                          is_wanted ? import->hook : import->next)
                                       : NULL;
    if (!before)
        return import->is_hooked;
    /* An import that is not bound yet leads to the JVM's own PLT, which would overwrite the hook.
     */
    if (is_wanted && library_of(before) != jvm)
        import->next = before;
    import->is_hooked = is_wanted || before != import->hook;
    if (!is_wanted && import->is_hooked)
        imports_exchange(jvm, import->name, before);
    return import->is_hooked;
}
