#include "agent/hotspot/positions.h"

#include "agent/arch/safe_fetch.h"
#include "agent/hotspot/flags.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/scope.h"
#include <stdatomic.h>

#define FLAG "DebugNonSafepoints"

static bool was_always_on;
static const bool
    *polls_in_counted_loops; /* The JVM may still set it after the agent has loaded. */

/* A ring. An entry that is read before it is written gives an earlier miss, which does no harm. */
static _Atomic uintptr_t misses[POSITIONS_MAX_MISSES];
static atomic_uint noted, taken;

/* Another agent may have turned the flag on late, so its value counts only if the user set it. */
void positions_turn_on(void) {
    polls_in_counted_loops = flags_address("UseCountedLoopSafepoints");
    bool *is_on = flags_address(FLAG);
    if (!is_on)
        return;
    bool is_default = flags_is_default(FLAG);
    bool has_generated_code = *(const uintptr_t *)vm.call_stub_return != 0;
    if (is_default)
        *is_on = true;
    was_always_on = *is_on && !(is_default && has_generated_code);
}

/* The JVM does not note whether the flag was on for a compilation. But each safepoint has one
 * position and one map of references (DebugInformationRecorder::add_safepoint), so any further
 * position shows that it was. */
static bool has_only_safepoints(const struct blob *blob) {
    uintptr_t maps = safe_fetch(blob->start + vm.blob_oop_maps);
    return !scope_has_more_records(blob, maps ? safe_fetch32(maps + vm.oop_map_count) : 0);
}

bool positions_is_unknown(const struct blob *blob, uintptr_t pc) {
    return !was_always_on && blob->kind == BLOB_METHOD && has_only_safepoints(blob) &&
           !scope_is_recorded(blob, pc + 1);
}

/* JDK 8 has the flag too, but its loop optimisations do not all respect it. */
bool positions_has_polls_in_all_loops(void) {
    return vm.java_version > 8 && polls_in_counted_loops && *polls_in_counted_loops;
}

void positions_note_miss(const struct blob *blob) {
    misses[noted++ % POSITIONS_MAX_MISSES] = blob->start;
}

bool positions_has_misses(void) { return noted != taken; }

size_t positions_take_misses(uintptr_t addresses[POSITIONS_MAX_MISSES]) {
    unsigned end = noted, count = end - atomic_exchange(&taken, end);
    count = count < POSITIONS_MAX_MISSES ? count : POSITIONS_MAX_MISSES;
    for (unsigned i = 0; i < count; i++)
        addresses[i] = misses[(end - count + i) % POSITIONS_MAX_MISSES];
    return count;
}
