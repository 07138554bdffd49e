#include "agent/probes/address_tracker.h"

#include "agent/arch/safe_fetch.h"
#include "agent/base/fault_guard.h"
#include "agent/hotspot/g1.h"
#include "agent/hotspot/heap.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/zgc.h"
#include "common/map.h"
#include <pthread.h>
#include <stdatomic.h>

/* Threads in native code keep running during a pause, and the pause must not wait for a lock that
 * they hold. So the state of an object is one atomic word: these flags, and above them the object's
 * location. */
enum {
    IS_USED = 1 << 0,
    HAS_SURVIVED = 1 << 1,
    IS_COLLECTED = 1 << 2,
    IS_LOST = 1 << 3,
    IS_ODD = 1 << 4, /* The parity of the last collection that began with this object tracked. */
    IS_OLD = 1 << 5, /* This and the next two are for ZGC. */
    NEEDS_MARK = 1 << 6,
    MAY_MOVE = 1 << 7,
    LOCATION_SHIFT = 8,
};

/* Under G1, the location is the address of a region and these bits of the object's header, which
 * lie within the identity hash in every JDK. */
enum { HASH_SHIFT = 11, HASH_BITS = 28, LOCK_MASK = 3, UNLOCKED = 1 };
_Static_assert(ARCH_ADDRESS_BITS - G1_LEAST_REGION_SHIFT + HASH_BITS + LOCATION_SHIFT <= 64,
               "a word must hold the address of a region");

static pthread_once_t once = PTHREAD_ONCE_INIT;
static _Atomic enum { OTHER, G1, ZGC, UNKNOWN_ZGC } collector;

static _Atomic uint64_t words[TRACKER_CAPACITY];
static atomic_uint count, cursor, changes;

static void load(void) {
    if (zgc_is_in_use())
        collector = zgc_is_known() ? ZGC : UNKNOWN_ZGC;
    else if (g1_load())
        collector = G1;
}

static uint64_t parity_of(uint32_t collection) { return collection & 1 ? IS_ODD : 0; }

/* Makes the word for an object under ZGC. `if_collected` holds the flags to add if the cycle under
 * way can free or move the object. */
static uint64_t z_word(uintptr_t offset, uint64_t if_collected) {
    struct zgc_page page;
    if (offset == ZGC_UNKNOWN || !zgc_read_page(offset, &page))
        return IS_USED | IS_LOST;
    struct zgc_cycle cycle = zgc_cycle(page.generation);
    return offset << LOCATION_SHIFT | IS_USED | parity_of(cycle.number) |
           (page.generation == ZGC_OLD ? IS_OLD : 0) |
           (cycle.is_marking && !page.is_new ? if_collected : 0);
}

struct z_pause {
    struct zgc_cycle cycles[ZGC_GENERATIONS];
    bool may_end_marking;
};

static uint64_t z_update(uint64_t word, const struct z_pause *pause) {
    enum zgc_generation generation = word & IS_OLD ? ZGC_OLD : ZGC_YOUNG;
    struct zgc_cycle cycle = pause->cycles[generation];
    uintptr_t offset = word >> LOCATION_SHIFT;
    if ((word & IS_ODD) != parity_of(cycle.number))
        return z_word(word & MAY_MOVE ? zgc_forward(generation, offset) : offset,
                      NEEDS_MARK | MAY_MOVE) |
               (word & HAS_SURVIVED);
    if (!(word & NEEDS_MARK))
        return word;
    if (!cycle.is_marking)
        return word | IS_COLLECTED;
    bool is_marked = pause->may_end_marking && zgc_is_marked(generation, offset);
    return is_marked ? (word ^ NEEDS_MARK) | HAS_SURVIVED : word;
}

/* A pause that begins neither a cycle nor a relocation may be the one that ends marking. */
static struct z_pause z_read_pause(void) {
    static struct zgc_cycle before[ZGC_GENERATIONS];
    struct z_pause pause = {.may_end_marking = true};
    for (int generation = 0; generation < ZGC_GENERATIONS; generation++) {
        struct zgc_cycle cycle = pause.cycles[generation] = zgc_cycle(generation);
        pause.may_end_marking &= cycle.number == before[generation].number &&
                                 cycle.is_marking == before[generation].is_marking;
        before[generation] = cycle;
    }
    return pause;
}

static uint64_t hash_in(uint64_t bits) { return bits & ((UINT64_C(1) << HASH_BITS) - 1); }

static uint64_t g1_word(uintptr_t address, uint64_t hash) {
    return (address >> G1_LEAST_REGION_SHIFT << HASH_BITS | hash) << LOCATION_SHIFT | IS_USED |
           parity_of(heap_collections());
}

struct g1_pause {
    bool may_have_moved, is_listed;
    struct map addresses; /* Of all humongous objects, by their hashes. */
};

static void g1_add_address(void *addresses, uintptr_t address) {
    map_put(addresses, hash_in(safe_fetch(address) >> HASH_SHIFT), address);
}

/* From JDK 21 on, the last full collection before an OutOfMemoryError moves humongous objects. */
static uintptr_t g1_find_moved(struct g1_pause *pause, uint64_t hash) {
    if (pause->may_have_moved && !pause->is_listed)
        g1_list_humongous(g1_add_address, &pause->addresses);
    pause->is_listed = true;
    return map_get(&pause->addresses, hash);
}

/* The hash is compared only while the object is unlocked, since locking can displace the header. */
static uint64_t g1_update(uint64_t word, struct g1_pause *pause) {
    uintptr_t address = word >> LOCATION_SHIFT >> HASH_BITS << G1_LEAST_REGION_SHIFT;
    uint64_t hash = hash_in(word >> LOCATION_SHIFT);
    if (!g1_is_humongous(address) || ((safe_fetch(address) & LOCK_MASK) == UNLOCKED &&
                                      hash_in(safe_fetch(address) >> HASH_SHIFT) != hash))
        address = g1_find_moved(pause, hash);
    if (!address)
        return word | IS_COLLECTED;
    uint64_t updated = g1_word(address, hash);
    return updated | ((updated ^ word) & IS_ODD ? HAS_SURVIVED : word & HAS_SURVIVED);
}

static struct g1_pause g1_read_pause(void) {
    static uint32_t before;
    uint32_t full_collections = heap_full_collections();
    struct g1_pause pause = {.may_have_moved = full_collections != before};
    before = full_collections;
    return pause;
}

void address_tracker_note_pause(void) {
    if (collector != ZGC && collector != G1)
        return;
    fault_guard_install();
    bool is_z = collector == ZGC, has_changed = false;
    struct z_pause z = is_z ? z_read_pause() : (struct z_pause){0};
    struct g1_pause g1 = g1_read_pause();
    for (unsigned i = 0, end = count ? TRACKER_CAPACITY : 0; i < end; i++) {
        uint64_t word = words[i];
        if (!word || word & (IS_COLLECTED | IS_LOST))
            continue;
        uint64_t updated = is_z ? z_update(word, &z) : g1_update(word, &g1);
        has_changed |= (updated ^ word) & (HAS_SURVIVED | IS_COLLECTED | IS_LOST);
        if (updated != word) /* Another thread may have removed the object meanwhile. */
            atomic_compare_exchange_strong(&words[i], &word, updated);
    }
    map_free(&g1.addresses);
    changes += has_changed;
}

/* NewLocalRef waits for a pause to end, and makes the collector bring the reference up to date. */
static uintptr_t address_of(JNIEnv *jni, jobject object) {
    jobject reference = (*jni)->NewLocalRef(jni, object);
    uintptr_t address = reference ? safe_fetch((uintptr_t)reference) : 0;
    (*jni)->DeleteLocalRef(jni, reference);
    return address;
}

/* Returns the number of a free word, or TRACKER_FULL. The object counts as lost until the caller
 * has filled in the word. */
static int reserve_word(void) {
    if (count++ >= TRACKER_CAPACITY) {
        count--;
        return TRACKER_FULL;
    }
    for (;;) {
        unsigned number = cursor++ % TRACKER_CAPACITY;
        if (atomic_compare_exchange_strong(&words[number], &(uint64_t){0}, IS_USED | IS_LOST))
            return (int)number;
    }
}

static bool is_humongous(JNIEnv *jni, jobject object) {
    for (;;) {
        uint64_t epoch = heap_epoch();
        bool is_found = g1_is_humongous(address_of(jni, object));
        if (epoch && epoch == heap_epoch())
            return is_found;
    }
}

int address_tracker_add(JNIEnv *jni, jobject object) {
    pthread_once(&once, load);
    jint hash; /* GetObjectHashCode makes the JVM store the hash in the header. */
    if (collector == OTHER ||
        (collector == G1 &&
         (!is_humongous(jni, object) || (*jvm.ti)->GetObjectHashCode(jvm.ti, object, &hash))))
        return TRACKER_NOT_NEEDED;
    int number = reserve_word();
    /* Repeats until no pause came between the two readings of the epoch; any later pause finds the
     * word. If a cycle is under way, the caller's reference gets the object marked. */
    for (uint64_t epoch = 0;
         number >= 0 && collector != UNKNOWN_ZGC && (!epoch || epoch != heap_epoch());) {
        epoch = heap_epoch();
        uintptr_t address = address_of(jni, object);
        words[number] = collector == ZGC
                            ? z_word(zgc_offset(address), MAY_MOVE)
                            : g1_word(address, hash_in(safe_fetch(address) >> HASH_SHIFT));
        /* Orders that store before the plain loads of the epoch. Pairs with the fence with which
         * the JVM begins a pause. */
        atomic_thread_fence(memory_order_seq_cst);
    }
    return number;
}

enum address_tracker_state address_tracker_state(int number) {
    uint64_t word = words[number];
    if (word & (IS_LOST | IS_COLLECTED))
        return word & IS_LOST ? TRACKER_LOST : TRACKER_COLLECTED;
    return word & HAS_SURVIVED ? TRACKER_SURVIVED : TRACKER_UNTESTED;
}

void address_tracker_remove(int number) {
    words[number] = 0;
    count--;
}

unsigned address_tracker_count(void) { return count; }

unsigned address_tracker_changes(void) { return changes; }
