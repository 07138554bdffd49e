#include "agent/hotspot/flags.h"

#include "agent/hotspot/layout.h"
#include <string.h>

/* The bits of JVMFlag::_flags that say who set the flag. They are 0 for the default. */
enum { ORIGIN_MASK = 0xf };

/* The JVMFlag of that name, or NULL. */
static const char *find(const char *name) {
    const char *flag = *(const char **)vm.flags;
    for (size_t left = *(const size_t *)vm.flag_count; left > 0; left--, flag += vm.flag_size) {
        const char *its_name = *(const char *const *)(flag + vm.flag_name);
        if (its_name && strcmp(its_name, name) == 0)
            return flag;
    }
    return NULL;
}

/* The table, its names and its values are all in libjvm.so. Its last row is empty. */
bool flags_are_readable(void) {
    enum { LEAST_ALIGNMENT = 8, MOST_ALIGNMENT = 256 };
    uintptr_t flag = *(const uintptr_t *)vm.flags;
    for (size_t left = *(const size_t *)vm.flag_count; left > 0; left--, flag += vm.flag_size) {
        if (!layout_is_in_library(flag) || !layout_is_in_library(flag + vm.flag_size - 1))
            return false;
        uintptr_t name = *(const uintptr_t *)(flag + vm.flag_name);
        uintptr_t value = *(const uintptr_t *)(flag + vm.flag_address);
        if (name && !(layout_is_in_library(name) && (!value || layout_is_in_library(value))))
            return false;
    }
    const int32_t *alignment = flags_address("ObjectAlignmentInBytes");
    return alignment && *alignment >= LEAST_ALIGNMENT && *alignment <= MOST_ALIGNMENT;
}

void *flags_address(const char *name) {
    const char *flag = find(name);
    return flag ? *(void *const *)(flag + vm.flag_address) : NULL;
}

bool flags_is_default(const char *name) {
    const char *flag = find(name);
    return flag && !(*(const uint32_t *)(flag + vm.flag_origin) & ORIGIN_MASK);
}

bool flags_is_on(const char *name) {
    const bool *value = flags_address(name);
    return value && *value;
}

size_t flags_size(const char *name) {
    const size_t *value = flags_address(name);
    return value ? *value : SIZE_MAX;
}

const char *flags_text(const char *name) {
    const char *const *value = flags_address(name);
    return value && *value ? *value : "";
}
