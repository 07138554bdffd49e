#include "agent/hotspot/method_profile.h"

#include "agent/arch/safe_fetch.h"
#include "agent/hotspot/layout.h"

/* From HotSpot's methodData.hpp. JDK 8 does not export them. */
enum { TAG_TYPE_CHECK = 4, TAG_VIRTUAL_CALL = 5, TAG_BRANCH = 7, TAG_VIRTUAL_CALL_TYPE = 11 };
enum { CELL = sizeof(uintptr_t), MOST_BYTES = 1 << 20 };

bool method_profile_is_readable(void) {
    return LAYOUT_HAS_ALL(vm.method_profile, vm.profile_size, vm.profile_data, vm.profile_entry_tag,
                          vm.profile_entry_bci);
}

struct entries {
    uintptr_t start, end;
};

static struct entries entries_of(uintptr_t method) {
    uintptr_t profile = safe_fetch(method + vm.method_profile), start = profile + vm.profile_data;
    uint32_t size = profile ? safe_fetch32(profile + vm.profile_size) : 0;
    return (struct entries){start, start + (size < MOST_BYTES ? size : MOST_BYTES)};
}

/* An entry is a word with its tag and bytecode index, and then cells. */
static unsigned tag_of(uintptr_t entry) { return safe_fetch8(entry + vm.profile_entry_tag); }

static int bci_of(uintptr_t entry) { return safe_fetch16(entry + vm.profile_entry_bci); }

static uintptr_t cell(uintptr_t entry, unsigned index) {
    return safe_fetch(entry + (uintptr_t)CELL * (index + 1));
}

static bool is_call(uintptr_t entry) {
    return tag_of(entry) == TAG_VIRTUAL_CALL || tag_of(entry) == TAG_VIRTUAL_CALL_TYPE;
}

/* The first cell counts the calls that fitted no row, and each row is a class and a count. Up to
 * JDK 21, builds with JVMCI have one more count before the rows, which is 0 for calls. */
static uintptr_t receiver(uintptr_t entry, unsigned row) {
    return cell(entry, (cell(entry, 1) ? 1 : 2) + 2 * row);
}

static bool has_more_receivers(uintptr_t entry, unsigned count) {
    return (int32_t)cell(entry, 0) > 0 || (count == 1 && receiver(entry, 1));
}

bool method_profile_takes_both_arms(uintptr_t method, int bci) {
    enum { TAKEN = 0, NOT_TAKEN = 2 };
    struct entries all = entries_of(method);
    for (uintptr_t entry = all.start; entry < all.end; entry += CELL)
        if (bci_of(entry) == bci && tag_of(entry) == TAG_BRANCH && (uint32_t)cell(entry, TAKEN) &&
            (uint32_t)cell(entry, NOT_TAKEN))
            return true;
    return false;
}

bool method_profile_has_more_receivers(uintptr_t method, int bci, unsigned count) {
    struct entries all = entries_of(method);
    for (uintptr_t entry = all.start; entry < all.end; entry += CELL)
        if (bci_of(entry) == bci && is_call(entry) && has_more_receivers(entry, count))
            return true;
    return false;
}

enum class_use method_profile_class_use(uintptr_t method, uintptr_t type) {
    enum class_use use = CLASS_NOT_MET;
    struct entries all = entries_of(method);
    for (uintptr_t entry = all.start; entry < all.end; entry += CELL) {
        if (!(is_call(entry) || tag_of(entry) == TAG_TYPE_CHECK) || receiver(entry, 0) != type)
            continue;
        if (is_call(entry) && has_more_receivers(entry, 1))
            return CLASS_MET_WITH_OTHERS;
        use = CLASS_MET_ALONE;
    }
    return use;
}
