#include "agent/probes/lock_table.h"

#include "agent/base/fault_guard.h"
#include "common/hash.h"
#include <sched.h>
#include <stdatomic.h>

enum { SETS = LOCK_TABLE_SIZE, WAYS = 8, ID_SHIFT = 32, FREE = 0, CLAIMED = 1 };

static struct entry {
    /* The id, shifted, plus the number of threads that are giving it a weak reference; or FREE; or
     * CLAIMED while one thread replaces it. An id is its entry's number, from 1, plus a multiple of
     * the table's size. */
    _Atomic uint64_t state;
    _Atomic(jobject) weak;        /* NULL until lock_table_follow meets the lock. */
    _Atomic(jobject) unused_weak; /* Of a lock that gave way, until JNI is at hand. */
    _Atomic uintptr_t monitor;
    _Atomic uint64_t last_owner; /* As from lock_owner_pack. */

    /* Without `weak`, the object is at `address` as long as `stamp` is the hash of that and
     * heap_epoch. Later it is found through the thread that last waited for it, if that has not
     * allocated since. */
    _Atomic uintptr_t address, waiter;
    _Atomic uint64_t stamp, allocation_mark;

    uint32_t generation;  /* For the thread that has claimed it. */
    atomic_bool was_used; /* Since the search for a victim last passed it. */
} entries[LOCK_TABLE_SIZE];

/* The ids, by a hash of their objects' addresses. An id whose object is elsewhere by now is as good
 * as none, so nothing is ever removed. All ids have been entered in `indexed_epoch`. */
static _Atomic uint32_t sets[SETS][WAYS];
static _Atomic uint64_t indexed_epoch;

static atomic_bool is_on;
static _Atomic uint32_t hand;

static struct entry *entry_of(uint32_t id) { return &entries[(id - 1) % LOCK_TABLE_SIZE]; }

static uint32_t id_of(const struct entry *entry) { return (uint32_t)(entry->state >> ID_SHIFT); }

static bool is_valid(uint32_t id) { return id && id_of(entry_of(id)) == id; }

static bool pin(uint32_t id) {
    struct entry *entry = entry_of(id);
    for (uint64_t state = entry->state; id && state >> ID_SHIFT == id;)
        if (atomic_compare_exchange_weak(&entry->state, &state, state + 1))
            return true;
    return false;
}

/* Takes the entry from its lock, unless it is pinned or claimed. */
static bool claim(struct entry *entry) {
    uint64_t unpinned = (uint64_t)id_of(entry) << ID_SHIFT;
    if (!atomic_compare_exchange_strong(&entry->state, &unpinned, CLAIMED))
        return false;
    if (entry->weak)
        entry->unused_weak = atomic_exchange(&entry->weak, NULL);
    return true;
}

static void delete_weak(JNIEnv *jni, jobject weak) {
    if (weak)
        (*jni)->DeleteWeakGlobalRef(jni, weak);
}

/* Nobody calls into the JVM, where a thread can be suspended, with a pin or a claim. */
void lock_table_switch(JNIEnv *jni, bool is_wanted) {
    is_on = is_wanted;
    for (struct entry *entry = entries; !is_wanted && entry < entries + LOCK_TABLE_SIZE; entry++) {
        while (!claim(entry))
            sched_yield();
        jobject weak = atomic_exchange(&entry->unused_weak, NULL);
        entry->was_used = false; /* Or the search would pass it, and evict a lock instead. */
        entry->state = FREE;
        delete_weak(jni, weak);
    }
}

static uintptr_t object_of(struct heap_reader *heap, const struct entry *entry) {
    jobject weak = entry->weak;
    if (weak)
        return heap_reference(heap, weak);
    uintptr_t address = entry->address;
    bool is_recent = entry->stamp == hash_word(address, heap_epoch());
    if (is_recent && !heap_moves_concurrently())
        return address;
    struct wait_target target = {entry->waiter, entry->monitor, entry->allocation_mark};
    uintptr_t awaited =
        awaited_lock_is_still_awaited(target) ? awaited_lock_object(heap, target) : 0;
    return awaited || !is_recent ? awaited : address;
}

uintptr_t lock_table_object(struct heap_reader *heap, uint32_t id) {
    uintptr_t object = is_valid(id) ? object_of(heap, entry_of(id)) : 0;
    /* Finishes the plain load through the weak reference. Pairs with the swap in claim. */
    atomic_thread_fence(memory_order_acquire);
    return is_valid(id) ? object : 0;
}

/* Where the lock is; or for one that cannot be found any more, where it was. The reader is a copy,
 * so that another lock's trouble does not fail the caller's attempt. */
static uintptr_t address_of(struct heap_reader heap, uint32_t id) {
    if (!is_valid(id))
        return 0;
    const struct entry *entry = entry_of(id);
    uintptr_t object = object_of(&heap, entry);
    return object || entry->weak ? object : entry->address;
}

static size_t set_of(uintptr_t object) { return hash_word(0, object) % SETS; }

static uint32_t look_up(const struct heap_reader *heap, uintptr_t object) {
    for (int way = 0; way < WAYS; way++) {
        uint32_t id = sets[set_of(object)][way];
        if (id && address_of(*heap, id) == object)
            return id;
    }
    return 0;
}

/* Returns the id that the object has in the index afterwards. Two threads that enter the same
 * object choose the same way, and so the loser finds the winner's id. */
static uint32_t enter_in_index(struct heap_reader *heap, uint32_t id, uintptr_t object) {
    _Atomic uint32_t *set = sets[set_of(object)];
    for (int attempt = 0; attempt < WAYS; attempt++) {
        _Atomic uint32_t *vacant = NULL;
        uint32_t stale = 0;
        for (int way = WAYS - 1; way >= 0; way--) {
            uint32_t other = set[way];
            uintptr_t address = address_of(*heap, other);
            if (address == object)
                return other;
            if (!heap_is_object(address) || set_of(address) != set_of(object)) {
                vacant = &set[way];
                stale = other;
            }
        }
        if (!vacant || !heap_is_valid(heap) || atomic_compare_exchange_strong(vacant, &stale, id))
            break;
    }
    return id;
}

/* Once after each collection, by whichever threads come first. */
static void rebuild_index(struct heap_reader *heap) {
    uint64_t epoch = heap_epoch();
    if (indexed_epoch == epoch)
        return;
    for (const struct entry *entry = entries; entry < entries + LOCK_TABLE_SIZE; entry++) {
        uint32_t id = id_of(entry);
        uintptr_t address = address_of(*heap, id);
        if (heap_is_object(address))
            enter_in_index(heap, id, address);
    }
    if (heap_is_valid(heap))
        indexed_epoch = epoch;
}

static uint32_t search(const struct heap_reader *heap, uintptr_t object) {
    for (const struct entry *entry = entries; entry < entries + LOCK_TABLE_SIZE; entry++) {
        uint32_t id = id_of(entry);
        if (id && address_of(*heap, id) == object)
            return id;
    }
    return 0;
}

static bool is_lost(struct heap_reader heap, uint32_t id) {
    return lock_table_lacks_reference(id) && !object_of(&heap, entry_of(id));
}

/* A reader that sees these stores must also see the claim that came before them. */
static void note_address(struct entry *entry, uintptr_t object, uint64_t epoch) {
    atomic_store_explicit(&entry->address, object, memory_order_release);
    atomic_store_explicit(&entry->stamp, hash_word(object, epoch), memory_order_release);
}

/* Returns a new id, or 0 if other threads keep all entries busy. */
static uint32_t add(uintptr_t object, uint64_t epoch) {
    for (int i = 0; i < 2 * LOCK_TABLE_SIZE; i++) {
        struct entry *entry = entry_of(++hand);
        if (atomic_exchange(&entry->was_used, false) || !claim(entry))
            continue;
        entry->monitor = entry->waiter = entry->last_owner = 0;
        note_address(entry, object, epoch);
        uint32_t id = entry->generation * LOCK_TABLE_SIZE + (uint32_t)(entry - entries) + 1;
        entry->generation = (entry->generation + 1) % (UINT32_MAX / LOCK_TABLE_SIZE);
        entry->state = (uint64_t)id << ID_SHIFT;
        return id;
    }
    return 0;
}

/* Returns 0 if the reading of the heap has failed. */
static uint32_t find_or_add(struct heap_reader *heap, uintptr_t object, uint32_t before) {
    uint64_t epoch = heap_epoch();
    if (!heap_is_object(object))
        return 0;
    if (!heap_moves_concurrently())
        rebuild_index(heap);
    uint32_t indexed = look_up(heap, object);
    uint32_t id = indexed || !heap_moves_concurrently() ? indexed : search(heap, object);
    id = !id && is_lost(*heap, before) ? before : id;
    if (!heap_is_valid(heap))
        return 0;
    if (id) {
        atomic_store_explicit(&entry_of(id)->was_used, true, memory_order_relaxed);
        note_address(entry_of(id), object, epoch);
        return indexed ? id : enter_in_index(heap, id, object);
    }
    uint32_t new = add(object, epoch);
    id = new ? enter_in_index(heap, new, object) : 0;
    if (id != new)
        atomic_compare_exchange_strong(&entry_of(new)->state,
                                       &(uint64_t){(uint64_t) new << ID_SHIFT}, FREE);
    return id;
}

/* A weak reference is made in any case, since a local one cannot be read under every collector. The
 * first call of each attempt waits for the end of a pause. */
uint32_t lock_table_follow(JNIEnv *jni, jobject object, uint32_t before) {
    if (!is_on || !object || (*jni)->ExceptionCheck(jni))
        return 0;
    jobject weak = (*jni)->NewWeakGlobalRef(jni, object), unused = NULL;
    uint32_t id = 0;
    struct heap_reader heap;
    fault_guard_install();
    for (int attempt = 0; weak && !id && attempt < HEAP_ATTEMPTS; attempt++)
        if (!(*jni)->ExceptionCheck(jni) && heap_begin(&heap))
            id = find_or_add(&heap, heap_reference(&heap, weak), before);
    if (pin(id)) {
        struct entry *entry = entry_of(id);
        unused = atomic_exchange(&entry->unused_weak, NULL);
        /* After the pin, so that lock_table_switch either is seen here or finds the reference. */
        if (is_on && atomic_compare_exchange_strong(&entry->weak, &(jobject){NULL}, weak))
            weak = NULL;
        entry->state--;
    }
    delete_weak(jni, weak);
    delete_weak(jni, unused);
    return id;
}

uint32_t lock_table_identify(struct wait_target target) {
    uint32_t id = 0;
    struct heap_reader heap;
    for (int attempt = 0; !id && attempt < HEAP_ATTEMPTS && heap_begin(&heap); attempt++)
        id = find_or_add(&heap, awaited_lock_object(&heap, target), 0);
    if (is_valid(id)) {
        struct entry *entry = entry_of(id);
        entry->waiter = target.thread;
        entry->monitor = target.monitor;
        entry->allocation_mark = target.allocation_mark;
    }
    return id;
}

uint32_t lock_table_identify_object(struct heap_reader *heap, uintptr_t object, uintptr_t monitor,
                                    uint32_t before) {
    uint32_t id = find_or_add(heap, object, before);
    lock_table_note_monitor(id, monitor);
    return id ? id : before;
}

bool lock_table_lacks_reference(uint32_t id) { return is_valid(id) && !entry_of(id)->weak; }

void lock_table_note_monitor(uint32_t id, uintptr_t monitor) {
    if (monitor && is_valid(id))
        atomic_store_explicit(&entry_of(id)->monitor, monitor, memory_order_relaxed);
}

uintptr_t lock_table_monitor(uint32_t id) { return is_valid(id) ? entry_of(id)->monitor : 0; }

void lock_table_note_owner(uint32_t id, struct lock_owner owner) {
    uint64_t word = lock_owner_pack(owner);
    if (word && is_valid(id))
        atomic_store_explicit(&entry_of(id)->last_owner, word, memory_order_relaxed);
}

struct lock_owner lock_table_last_owner(uint32_t id) {
    return lock_owner_unpack(is_valid(id) ? entry_of(id)->last_owner : 0);
}
