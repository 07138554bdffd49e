/* Up to JDK 25, a jmethodID is the address of a word that points to the Method and is never freed.
 * An alias is the address of an entry in a table of ours, so the two cannot collide. A handle is
 * either address without its alignment bits.
 *
 * From JDK 26, a jmethodID is a number (counted_ids.h). Its handle is that number and then a 1,
 * where the handle of an alias has a 0. */
#include "agent/hotspot/method_handle.h"

#include "agent/arch/safe_fetch.h"
#include "agent/hotspot/alias.h"
#include "agent/hotspot/counted_ids.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/method.h"
#include <stdatomic.h>

enum { ALIGNMENT_BITS = 3 };

static bool are_ids_counted;

_Static_assert(ARCH_ADDRESS_BITS - ALIGNMENT_BITS <= METHOD_HANDLE_BITS,
               "a handle must hold an aligned address");

/* An allocator can ask Linux for higher addresses. Cut short, one would name another method. */
static struct method_handle handle_at(uintptr_t address) {
    uintptr_t bits = address >> ALIGNMENT_BITS;
    return (struct method_handle){bits >> METHOD_HANDLE_BITS ? 0 : bits};
}

static uintptr_t address_of(struct method_handle handle) { return handle.bits << ALIGNMENT_BITS; }

/* A JVM that is stuck cannot be asked for an id. But String has some by now, which the JDK's own
 * native code needs to start. */
static bool has_counted_ids(uintptr_t class) {
    uint32_t count = safe_fetch32(safe_fetch(class + vm.class_methods));
    bool has_any = false;
    for (uint32_t number = 0; number < count && count <= UINT16_MAX; number++) {
        uintptr_t id = counted_ids_in_class(class, number);
        if (id && method_holder(safe_fetch(id)) == class)
            return false;
        has_any |= id != 0;
    }
    return has_any;
}

bool method_handle_load(uintptr_t string_class) {
    are_ids_counted = has_counted_ids(string_class);
    return !are_ids_counted || counted_ids_start();
}

bool method_handle_are_ids_counted(void) { return are_ids_counted; }

struct method_handle method_handle_of_id(jmethodID id) {
    return are_ids_counted && id ? (struct method_handle){(uintptr_t)id << 1 | 1}
                                 : handle_at((uintptr_t)id);
}

jmethodID method_handle_to_id(struct method_handle handle) {
    return (jmethodID)(are_ids_counted ? handle.bits >> 1 : address_of(handle));
}

void method_handle_note_class(uintptr_t class) {
    uintptr_t methods = are_ids_counted ? safe_fetch(class + vm.class_methods) : 0;
    uint32_t count = methods ? safe_fetch32(methods) : 0;
    for (uint32_t i = 0; i < count && count <= UINT16_MAX; i++)
        method_handle_find(safe_fetch(methods + vm.method_array_data + i * sizeof methods));
}

struct method_handle method_handle_find(uintptr_t method) {
    uintptr_t constant = safe_fetch(method + vm.method_const);
    uintptr_t holder = safe_fetch(safe_fetch(constant + vm.const_pool) + vm.pool_holder);
    uint16_t number = safe_fetch16(constant + vm.const_number);
    uintptr_t id = counted_ids_in_class(holder, number);
    if (are_ids_counted && id && !counted_ids_note(id, holder, number))
        id = 0;
    return method_handle_of_id((jmethodID)id);
}

struct method_handle method_handle_find_or_alias(uintptr_t method) {
    struct method_handle handle = method_handle_find(method);
    return handle.bits ? handle : handle_at(alias_of(method, method_fingerprint(method)));
}

uintptr_t method_handle_resolve(struct method_handle handle) {
    if (are_ids_counted && handle.bits & 1)
        return counted_ids_resolve(handle.bits >> 1);
    uintptr_t address = address_of(handle), method = alias_method(address);
    if (method)
        return alias_fits(address, method, method_fingerprint(method)) ? method : 0;
    method = safe_fetch(address);
    return method && method_handle_find(method).bits == handle.bits ? method : 0;
}

/* The first step makes a counted id known. */
bool method_handle_is_of(struct method_handle handle, uintptr_t method) {
    return method_handle_find(method).bits == handle.bits &&
           method_handle_resolve(handle) == method;
}

uintptr_t method_handle_resolve_frame(uint64_t frame) {
    /* Finishes the caller's reads from the Method before they are validated below. Pairs with the
     * locks that the JVM takes between unloading a class and using its memory again. */
    atomic_thread_fence(memory_order_acquire);
    if (frame_has_handle(frame))
        return method_handle_resolve(frame_handle(frame));
    uintptr_t method = frame_method_address(frame);
    return frame_fits_fingerprint(frame, method_fingerprint(method)) ? method : 0;
}
