/* An entry holds a class and a method's number in it, not the Method: a redefinition replaces that,
 * and passes its number and id on to the new one. Every use of an entry is checked against the
 * class's own ids, and the JVM never gives out an id twice. */
#include "agent/hotspot/counted_ids.h"

#include "agent/arch/safe_fetch.h"
#include "agent/base/pages.h"
#include "agent/hotspot/layout.h"
#include <stdatomic.h>

/* The JVM counts from 1, so the table's pages are touched in order. */
enum { CAPACITY = 1 << 20, NUMBER_BITS = 16 };

_Static_assert(ARCH_ADDRESS_BITS + NUMBER_BITS <= 64, "an entry must hold a class and a number");

static _Atomic uint64_t *entries;

bool counted_ids_start(void) {
    entries = pages_reserve(CAPACITY * sizeof *entries);
    return entries != NULL;
}

/* The array of ids starts with its length. */
uintptr_t counted_ids_in_class(uintptr_t class, uintptr_t number) {
    uintptr_t ids = safe_fetch(class + vm.class_method_ids);
    return number < safe_fetch(ids) ? safe_fetch(ids + (number + 1) * sizeof ids) : 0;
}

static uintptr_t id_of(uint64_t entry) {
    return entry ? counted_ids_in_class(entry >> NUMBER_BITS, (uint16_t)entry) : 0;
}

/* A method's number is its index, unless the class has been redefined. So the search starts there.
 * An obsolete version of a method has a number of its own, and is not found. */
static uintptr_t method_of(uint64_t entry) {
    uintptr_t methods = safe_fetch((entry >> NUMBER_BITS) + vm.class_methods);
    uint32_t count = safe_fetch32(methods), number = (uint16_t)entry;
    for (uint32_t i = 0; i < count && count <= UINT16_MAX; i++) {
        uintptr_t method =
            safe_fetch(methods + vm.method_array_data + (number + i) % count * sizeof method);
        if (safe_fetch16(safe_fetch(method + vm.method_const) + vm.const_number) == number)
            return method;
    }
    return 0;
}

/* An entry stays with its id for as long as that id's class is loaded. */
bool counted_ids_note(uintptr_t id, uintptr_t class, uint16_t number) {
    _Atomic uint64_t *entry = &entries[id % CAPACITY];
    uint64_t wanted = (uint64_t) class << NUMBER_BITS | number, found = *entry;
    if (found == wanted)
        return true;
    uintptr_t owner = id_of(found);
    if ((owner && owner % CAPACITY == id % CAPACITY) || !method_of(wanted))
        return false;
    return atomic_compare_exchange_strong(entry, &found, wanted) || found == wanted;
}

uintptr_t counted_ids_resolve(uintptr_t id) {
    uint64_t entry = entries[id % CAPACITY];
    return id && id_of(entry) == id ? method_of(entry) : 0;
}
