#include "agent/calls/recompilation.h"

#include "agent/arch/safe_fetch.h"
#include "agent/hotspot/flags.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/method_handle.h"
#include <stdatomic.h>

/* A bit in a Method's access flags, on JDK 8. */
enum { NOT_C2_OSR_COMPILABLE = 0x08000000 };

/* The compiled versions that one change may discard: one for the method's entry, and one for each
 * loop at which a running frame has entered it (on-stack replacement). */
enum { VERSIONS_OF_A_METHOD = 4 };

/* The flag may be wider, but HotSpot uses only its low 32 bits. -1 is no limit. */
void recompilation_raise_limit(void) {
    _Atomic int32_t *limit = flags_address("PerMethodRecompilationCutoff");
    if (limit && *limit >= 0 && *limit <= INT32_MAX - 2 * VERSIONS_OF_A_METHOD)
        *limit += VERSIONS_OF_A_METHOD;
}

bool recompilation_is_denied(struct method_handle method) {
    uintptr_t address = vm.java_version == 8 ? method_handle_resolve(method) : 0;
    return address && safe_fetch32(address + vm.method_access) & NOT_C2_OSR_COMPILABLE;
}

bool recompilation_survives_empty_loops(void) { return vm.java_version > 8; }
