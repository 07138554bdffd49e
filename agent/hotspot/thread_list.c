#include "agent/hotspot/thread_list.h"

#include "agent/arch/safe_fetch.h"
#include "agent/hotspot/layout.h"
#include <stdatomic.h>
#include <string.h>

static bool is_linked(void) { return layout_has(vm.thread_first) && layout_has(vm.thread_next); }

bool thread_list_is_known(void) {
    return layout_has(vm.thread_count) &&
           (is_linked() ||
            LAYOUT_HAS_ALL(vm.thread_list, vm.thread_list_length, vm.thread_list_array));
}

/* These two loads validate the loads around them, so none may move across. The fences pair with
 * Threads_lock and the exchange of the list, with which the JVM adds and removes a thread. */
static uint32_t current_count(void) {
    atomic_thread_fence(memory_order_acquire);
    uint32_t count = safe_fetch32(vm.thread_count);
    atomic_thread_fence(memory_order_acquire);
    return count;
}

static uintptr_t current_list(void) {
    atomic_thread_fence(memory_order_acquire);
    uintptr_t list = safe_fetch(vm.thread_list);
    atomic_thread_fence(memory_order_acquire);
    return list;
}

/* JDK 8 and 11 have a linked list. The JVM lowers the count before it frees a thread, so a link is
 * followed only while the count is unchanged. */
static bool read_links(uintptr_t *threads, uint32_t count) {
    uintptr_t thread = safe_fetch(vm.thread_first);
    for (uint32_t i = 0; i < count; i++) {
        if (!thread || current_count() != count)
            return false;
        threads[i] = thread;
        thread = safe_fetch(thread + vm.thread_next);
    }
    return !thread;
}

/* Later JDKs have an array that never changes. They replace it, and then free the old one. */
static bool read_array(uintptr_t *threads, uint32_t count) {
    uintptr_t list = current_list(), array = safe_fetch(list + vm.thread_list_array);
    return safe_fetch32(list + vm.thread_list_length) == count && current_list() == list &&
           safe_fetch_bytes(threads, array, count * sizeof *threads) && current_list() == list;
}

static bool read_list(uintptr_t *threads, uint32_t count) {
    return (is_linked() ? read_links(threads, count) : read_array(threads, count)) &&
           current_count() == count;
}

/* One thread can end and another start while the list is read. That leaves the count as it was, and
 * can even reuse the addresses. So the list is read twice, and both copies must agree. */
bool thread_list_copy(struct buffer *copy) {
    uint32_t count = current_count();
    size_t size = count * sizeof(uintptr_t);
    buffer_clear(copy);
    uintptr_t *threads = (uintptr_t *)buffer_reserve(copy, 2 * size);
    if (!threads || !read_list(threads, count) || !read_list(threads + count, count) ||
        memcmp(threads, threads + count, size) != 0)
        return false;
    copy->size = size;
    return true;
}
