/* Perf.createLong cannot be used: it searches PerfDataManager's list without a lock, and crashes if
 * another thread makes that list grow. Readers never see the list, so our entries stay out of it.
 *
 * A thread of the JVM adds an entry in these steps, with plain loads and stores, and 1 to 3 under
 * a lock (PerfMemory::alloc and PerfData::create_entry, JDK 8 to 25):
 *
 *   1. It loads the top, once.       3. It sets `used` to match, and increments `entry_count`.
 *   2. It stores that plus its size. 4. It writes the entry, whose size is never 0.
 *
 * We claim [T, T + n) with a compare-and-swap of the top, and write nothing until a grace period
 * has passed. At the swap, the holder of the lock, if any, is in one of three places:
 *
 *   - Before 1. It and all later threads allocate from T + n on. The claim holds.
 *   - After 2. Its entry ends at T, and the grace period outlasts its stores. The claim holds.
 *   - Between 1 and 2. It has T too, and its store undoes the swap. It has held the lock all along,
 *     so no thread has seen T + n, and all is as if we had never come. The claim is lost.
 *
 * Free memory is all zeros, so after the grace period the size at T tells whether the claim holds.
 * Meanwhile readers stop at T, as they do at any entry between its steps 2 and 4. */
#include "agent/counters/perf_memory.h"

#include <stdatomic.h>
#include <string.h>

/* Readers in other processes and the JVM's threads share these words. All accesses are sequentially
 * consistent. */
#define PROLOGUE_WORD(memory, field) word_at(memory, offsetof(struct perf_prologue, field))

static _Atomic uint32_t *word_at(const struct perf_memory *memory, size_t offset) {
    return (_Atomic uint32_t *)(memory->start + offset);
}

static size_t top_offset(const struct perf_memory *memory) {
    return atomic_load(memory->top) - (uintptr_t)memory->start;
}

/* While it starts, the JVM adds entries from code that a grace period does not see. The prologue's
 * `accessible` does not tell: JDK 17 and later set it before their last entries. */
static bool has_jvm_started(const struct perf_memory *memory) {
    struct perf_entry entry;
    for (struct perfdata data = perfdata_open(memory->start, memory->size);
         perfdata_next(&data, &entry);)
        if (strcmp(entry.name, "sun.rt.createVmEndTime") == 0)
            return entry.value != 0;
    return false;
}

size_t perf_memory_find_end(const struct perf_memory *memory, int64_t deadline) {
    if (!has_jvm_started(memory))
        return 0;
    size_t top = top_offset(memory);
    return memory->await_grace(memory->context, deadline) ? top : 0;
}

static bool claim(const struct perf_memory *memory, size_t offset, size_t size) {
    uintptr_t place = (uintptr_t)memory->start + offset;
    if (offset + size >= memory->size ||
        !atomic_compare_exchange_strong(memory->top, &place, place + size))
        return false;
    /* Orders the swap before the plain loads of the grace period. Pairs with the JVM's taking of
     * its lock: the grace period sees any thread that has loaded the old top. */
    atomic_thread_fence(memory_order_seq_cst);
    memory->await_grace(memory->context, PERF_NO_DEADLINE);
    return atomic_load(word_at(memory, offset)) == 0;
}

/* Raises the word to at least `least`. Returns whether it was lower. */
static bool raise_to(_Atomic uint32_t *word, uint32_t least) {
    for (uint32_t seen = atomic_load(word); seen < least;)
        if (atomic_compare_exchange_weak(word, &seen, least))
            return true;
    return false;
}

static uint32_t count_entries(const struct perf_memory *memory, size_t end) {
    uint32_t count = 0;
    for (size_t at = sizeof(struct perf_prologue); at < end; count++) {
        uint32_t size = atomic_load(word_at(memory, at));
        if (size == 0 || size % sizeof(int64_t) != 0) /* Another process has damaged the file. */
            break;
        at += size;
    }
    return count;
}

/* A thread in step 3 can overwrite our change to `entry_count`. The JVM counts an entry before it
 * writes it, so raising the count to the number of written entries never makes it too high. The
 * count is exact once a round needs no change and no entry has been added meanwhile. PerfMemory is
 * finite, so such a round comes. */
static void repair_count(const struct perf_memory *memory) {
    for (bool is_exact = false; !is_exact;) {
        size_t top = top_offset(memory);
        memory->await_grace(memory->context, PERF_NO_DEADLINE);
        is_exact = !raise_to(PROLOGUE_WORD(memory, entry_count), count_entries(memory, top)) &&
                   top == top_offset(memory);
    }
}

bool perf_memory_append(const struct perf_memory *memory, size_t offset,
                        const struct buffer *entries, uint32_t count) {
    if (!claim(memory, offset, entries->size))
        return false;
    uint32_t first_size;
    memcpy(&first_size, entries->data, sizeof first_size);
    memcpy(memory->start + offset + sizeof first_size, entries->data + sizeof first_size,
           entries->size - sizeof first_size);
    /* The first entry's size is stored last. This pairs with a reader's load of that size, which
     * then finds all the entries written. */
    atomic_store(word_at(memory, offset), first_size);
    /* Whatever the JVM stores in `used` from now on is higher. */
    raise_to(PROLOGUE_WORD(memory, used), (uint32_t)(offset + entries->size));
    atomic_fetch_add(PROLOGUE_WORD(memory, entry_count), count);
    /* `modified` is a time on the JVM's clock, which we lack. Readers only check it for a change.
     */
    atomic_fetch_add((_Atomic int64_t *)PROLOGUE_WORD(memory, modified), 1);
    repair_count(memory);
    return true;
}

void perf_memory_note_overflow(const struct perf_memory *memory, size_t size) {
    atomic_fetch_add(PROLOGUE_WORD(memory, overflow), (uint32_t)size);
}
