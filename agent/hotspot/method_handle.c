/* Up to JDK 25, a jmethodID is the address of a word that points to the Method and is never freed.
 * An alias is the address of an entry in a table of ours, so the two cannot collide. A handle is
 * either address without its alignment bits. */
#include "agent/hotspot/method_handle.h"

#include "agent/arch/safe_fetch.h"
#include "agent/hotspot/alias.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/method.h"
#include <stdatomic.h>

enum { ALIGNMENT_BITS = 3 };

_Static_assert(ARCH_ADDRESS_BITS - ALIGNMENT_BITS <= METHOD_HANDLE_BITS,
               "a handle must hold an aligned address");

static struct method_handle handle_at(uintptr_t address) {
    return (struct method_handle){address >> ALIGNMENT_BITS};
}

static uintptr_t address_of(struct method_handle handle) { return handle.bits << ALIGNMENT_BITS; }

struct method_handle method_handle_of_id(jmethodID id) {
    return handle_at((uintptr_t)id);
}

jmethodID method_handle_to_id(struct method_handle handle) { return (jmethodID)address_of(handle); }

/* A class keeps its ids in an array that starts with its length, indexed by the method's number. */
struct method_handle method_handle_find(uintptr_t method) {
    uintptr_t constant = safe_fetch(method + vm.method_const);
    uintptr_t holder = safe_fetch(safe_fetch(constant + vm.const_pool) + vm.pool_holder);
    uintptr_t ids = safe_fetch(holder + vm.class_method_ids);
    uintptr_t number = safe_fetch16(constant + vm.const_number);
    return handle_at(number < safe_fetch(ids) ? safe_fetch(ids + (number + 1) * sizeof ids) : 0);
}

struct method_handle method_handle_find_or_alias(uintptr_t method) {
    struct method_handle handle = method_handle_find(method);
    return handle.bits ? handle : handle_at(alias_of(method, method_fingerprint(method)));
}

uintptr_t method_handle_resolve(struct method_handle handle) {
    uintptr_t address = address_of(handle), method = alias_method(address);
    if (method)
        return alias_fits(address, method, method_fingerprint(method)) ? method : 0;
    method = safe_fetch(address);
    return method && method_handle_find(method).bits == handle.bits ? method : 0;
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
