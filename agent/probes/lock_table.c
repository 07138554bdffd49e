#include "agent/probes/lock_table.h"

#include "agent/base/fault_guard.h"
#include "common/hash.h"
#include <sched.h>
#include <stdatomic.h>

enum { HINTS = 4 * LOCK_TABLE_SIZE, ID_SHIFT = 32, TURNS_TO_WAIT = 20 };

static struct entry {
    /* The id, shifted, plus the number of pins. An id is its entry's number, from 1, plus a
     * multiple of the table's size, and 0 while the entry is free. */
    _Atomic uint64_t state;
    _Atomic(jobject) weak; /* NULL for a lock that only lock_table_identify has met. */
    _Atomic uintptr_t monitor;
    _Atomic uint64_t last_owner; /* An address, or an id shifted left and with the low bit set. */
    _Atomic uint32_t further_waiters;
    atomic_bool was_used; /* Since the search for a victim last passed it. */

    /* Without `weak`, the object is at `address` as long as the heap has that epoch. Later it is
     * found through the thread that last waited for it, if that has not allocated since. */
    _Atomic uintptr_t address, waiter, blocker_offset;
    _Atomic uint64_t epoch, allocation_mark;

    /* Under `is_locked`. */
    uint32_t generation;
    jobject unused_weak; /* Of a lock that gave way where JNI was not at hand. */
} entries[LOCK_TABLE_SIZE];

/* By a hash of an object's address: the id that it probably has. */
static _Atomic uint32_t hints[HINTS];

/* The lock is held while entries are searched and replaced, but never during a call into the JVM,
 * in which a thread can be suspended. */
static atomic_bool is_on, is_locked;
static _Atomic uint32_t used; /* Changed under the lock. */
static uint32_t hand;         /* Under the lock. */

static struct entry *entry_of(uint32_t id) { return &entries[(id - 1) % LOCK_TABLE_SIZE]; }

static uint32_t id_of(const struct entry *entry) { return (uint32_t)(entry->state >> ID_SHIFT); }

static bool is_valid(uint32_t id) { return id && id_of(entry_of(id)) == id; }

static bool try_lock(void) {
    for (int turn = 0; turn < TURNS_TO_WAIT; turn++, sched_yield())
        if (!atomic_exchange(&is_locked, true))
            return true;
    return false;
}

static bool pin(uint32_t id) {
    struct entry *entry = entry_of(id);
    for (uint64_t state = entry->state; id && state >> ID_SHIFT == id;)
        if (atomic_compare_exchange_weak(&entry->state, &state, state + 1))
            return true;
    return false;
}

/* With the lock. Frees the entry, unless it is pinned. */
static bool evict(struct entry *entry) {
    uint64_t unpinned = (uint64_t)id_of(entry) << ID_SHIFT;
    if (!atomic_compare_exchange_strong(&entry->state, &unpinned, 0))
        return false;
    if (entry->weak)
        entry->unused_weak = atomic_exchange(&entry->weak, NULL);
    return true;
}

static jobject take_unused_weak(struct entry *entry) {
    jobject weak = entry->unused_weak;
    entry->unused_weak = NULL;
    return weak;
}

static void delete_weak(JNIEnv *jni, jobject weak) {
    if (weak)
        (*jni)->DeleteWeakGlobalRef(jni, weak);
}

static void discard(JNIEnv *jni, struct entry *entry) {
    while (!try_lock()) {
    }
    evict(entry);
    jobject weak = take_unused_weak(entry);
    is_locked = false;
    delete_weak(jni, weak);
}

void lock_table_switch(JNIEnv *jni, bool is_wanted) {
    is_on = is_wanted;
    for (size_t i = 0; !is_wanted && i < LOCK_TABLE_SIZE; i++)
        discard(jni, &entries[i]);
}

void lock_table_leave(JNIEnv *jni, uint32_t id) {
    if (id && (uint32_t)--entry_of(id)->state == 0 && !is_on)
        discard(jni, entry_of(id));
}

static uintptr_t object_of(struct heap_reader *heap, const struct entry *entry) {
    jobject weak = entry->weak;
    if (weak)
        return heap_reference(heap, weak);
    struct wait_target target = {entry->waiter, entry->monitor, entry->blocker_offset,
                                 entry->allocation_mark};
    if (awaited_lock_is_still_awaited(target))
        return awaited_lock_object(heap, target);
    return entry->epoch == heap_epoch() ? entry->address : 0;
}

uintptr_t lock_table_object(struct heap_reader *heap, uint32_t id) {
    uintptr_t object = is_valid(id) ? object_of(heap, entry_of(id)) : 0;
    return is_valid(id) ? object : 0;
}

/* With the lock. Gives an entry a new id, or returns NULL if all are pinned. */
static struct entry *add(void) {
    struct entry *entry = used < LOCK_TABLE_SIZE ? &entries[used++] : NULL;
    for (int i = 0; !entry && i < 2 * LOCK_TABLE_SIZE; i++) {
        struct entry *victim = entry_of(hand++);
        entry = !atomic_exchange(&victim->was_used, false) && evict(victim) ? victim : NULL;
    }
    if (!entry)
        return NULL;
    entry->monitor = entry->waiter = entry->address = entry->last_owner = 0;
    entry->further_waiters = 0;
    uint64_t number = (uint64_t)(entry - entries) + 1;
    entry->state = ((uint64_t)entry->generation * LOCK_TABLE_SIZE + number) << ID_SHIFT;
    entry->generation = (entry->generation + 1) % (UINT32_MAX / LOCK_TABLE_SIZE);
    return entry;
}

/* With the lock. Finds or adds the entry for the object of `weak`, or if that is NULL of `target`.
 */
static struct entry *find_or_add(jobject weak, struct wait_target target) {
    struct heap_reader heap;
    for (int attempt = 0; attempt < HEAP_ATTEMPTS && heap_begin(&heap); attempt++) {
        uint64_t epoch = heap_epoch();
        uintptr_t object = weak ? heap_reference(&heap, weak) : awaited_lock_object(&heap, target);
        struct entry *entry = entries;
        while (entry < entries + used && !(id_of(entry) && object_of(&heap, entry) == object))
            entry++;
        if (!heap_is_valid(&heap) || !heap_is_object(object))
            continue;
        if (entry < entries + used)
            entry->was_used = true;
        else
            entry = add();
        if (entry) {
            entry->address = object;
            entry->epoch = epoch;
        }
        return entry;
    }
    return NULL;
}

/* A weak reference is made in any case, since a local one cannot be read under every collector. */
static uint32_t enter_by_search(JNIEnv *jni, jobject object) {
    jobject weak = (*jni)->NewWeakGlobalRef(jni, object), unused = NULL;
    uint32_t id = 0;
    fault_guard_install();
    if (weak && try_lock()) {
        struct entry *entry = find_or_add(weak, (struct wait_target){0});
        if (entry && pin(id_of(entry))) {
            id = id_of(entry);
            unused = take_unused_weak(entry);
            weak = entry->weak ? weak : atomic_exchange(&entry->weak, weak);
        }
        is_locked = false;
    }
    delete_weak(jni, weak);
    delete_weak(jni, unused);
    return id;
}

uint32_t lock_table_enter(JNIEnv *jni, jobject object) {
    if (!is_on || !object || (*jni)->ExceptionCheck(jni))
        return 0;
    _Atomic uint32_t *hint = &hints[hash_word(0, heap_reference_hint(object)) % HINTS];
    uint32_t id = *hint;
    if (pin(id)) {
        struct entry *entry = entry_of(id);
        jobject weak = entry->weak;
        if (weak && (*jni)->IsSameObject(jni, weak, object)) {
            atomic_store_explicit(&entry->was_used, true, memory_order_relaxed);
            return id;
        }
        lock_table_leave(jni, id);
    }
    id = enter_by_search(jni, object);
    *hint = id;
    return id;
}

uint32_t lock_table_identify(struct wait_target target) {
    if (!try_lock())
        return 0;
    struct entry *entry = find_or_add(NULL, target);
    uint32_t id = entry ? id_of(entry) : 0;
    if (entry) {
        entry->waiter = target.thread;
        entry->monitor = target.monitor;
        entry->blocker_offset = target.blocker_offset;
        entry->allocation_mark = target.allocation_mark;
    }
    is_locked = false;
    return id;
}

/* With the lock. An entry whose object cannot be found any more will do, if no other has it. */
static struct entry *find_object(struct heap_reader heap, uintptr_t object, uint32_t before) {
    struct entry *lost = NULL;
    for (struct entry *entry = entries; entry < entries + used; entry++) {
        uintptr_t found = id_of(entry) ? object_of(&heap, entry) : HEAP_UNKNOWN;
        if (found == object)
            return entry;
        if (!found && !entry->weak &&
            (entry->address == object || (!lost && id_of(entry) == before)))
            lost = entry;
    }
    return lost;
}

uint32_t lock_table_identify_object(struct heap_reader *heap, uintptr_t object, uintptr_t monitor,
                                    uint32_t before) {
    uint64_t epoch = heap_epoch();
    if (!try_lock())
        return before;
    struct entry *entry = find_object(*heap, object, before);
    bool is_valid_read = heap_is_valid(heap);
    entry = !is_valid_read ? NULL : entry ? entry : add();
    if (entry) {
        entry->was_used = true;
        entry->address = object;
        entry->epoch = epoch;
        if (monitor)
            entry->monitor = monitor;
    }
    uint32_t id = entry ? id_of(entry) : before;
    is_locked = false;
    return id;
}

uint32_t lock_table_next_contended(uint32_t *position, uint32_t *waiters) {
    for (uint32_t limit = used; *position < limit;) {
        const struct entry *entry = &entries[(*position)++];
        uint64_t state = entry->state;
        *waiters = (uint32_t)state + entry->further_waiters;
        if (state && *waiters)
            return (uint32_t)(state >> ID_SHIFT);
    }
    return 0;
}

void lock_table_note_waiters(uint32_t id, uint32_t waiters) {
    uint32_t pins = (uint32_t)entry_of(id)->state;
    if (is_valid(id))
        entry_of(id)->further_waiters = waiters > pins ? waiters - pins : 0;
}

void lock_table_note_monitor(uint32_t id, uintptr_t monitor) {
    if (monitor && is_valid(id))
        atomic_store_explicit(&entry_of(id)->monitor, monitor, memory_order_relaxed);
}

uintptr_t lock_table_monitor(uint32_t id) { return is_valid(id) ? entry_of(id)->monitor : 0; }

void lock_table_note_owner(uint32_t id, struct lock_owner owner) {
    if ((owner.kind == OWNER_ID || owner.kind == OWNER_ADDRESS) && is_valid(id))
        atomic_store_explicit(&entry_of(id)->last_owner,
                              owner.kind == OWNER_ID ? owner.value << 1 | 1 : owner.value,
                              memory_order_relaxed);
}

struct lock_owner lock_table_last_owner(uint32_t id) {
    uint64_t word = is_valid(id) ? entry_of(id)->last_owner : 0;
    if (word & 1)
        return (struct lock_owner){OWNER_ID, word >> 1};
    return (struct lock_owner){word ? OWNER_ADDRESS : OWNER_UNKNOWN, word};
}
