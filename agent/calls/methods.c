#include "agent/calls/methods.h"

#include "agent/base/clock.h"
#include "agent/calls/call_counts.h"
#include "agent/capture/current_thread.h"
#include "common/buffer.h"
#include "common/hash.h"
#include "common/map.h"
#include <stdlib.h>

enum { BATCH = 1024, OVERHEAD = 80 /* Of an entry: the map's, and malloc's. */ };

/* An IDLE one may still run code that counts, which is ignored. One that is UNLOADED has its last
 * growth still to report. A DEAD one waits for one more flush, in which the queue may hold its
 * number. */
enum life { FREE, IDLE, COUNTING, UNLOADED, DEAD };

/* OVERDUE: its thread should report it at any moment, unless that runs code from before `sync`.
 * CROSSED: it is hot, and no event is on its way. */
enum heat { COLD, OVERDUE, CROSSED, REPORTED };

struct entry {
    struct counted method;
    uint64_t key;
    uint64_t sums[2];     /* Of its slots, when they were last read. */
    uint64_t reported[2]; /* Of its totals. */
    uint64_t hot_at[2];
    uint32_t next; /* In its class or among the free ones: a number plus one. */
    enum life life;
    enum heat heat;
    bool is_chosen, is_new; /* In this recording. */
    bool is_kept;           /* Chosen since its class's last methods_leave. */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
    struct buffer entries;
    struct map numbers; /* From a key to a number plus one. */
    uint32_t free;
    size_t bytes, allowance;
    uint64_t thresholds[2];
    bool is_sync, is_full, has_said_full;
} table;

static const struct counted the_rest = {
    "*", "*", "()V", .skipped = "there was no room for further methods; raise the memory option"};

static uint32_t count(void) { return (uint32_t)(table.entries.size / sizeof(struct entry)); }

static struct entry *at(uint32_t number) { return (struct entry *)table.entries.data + number; }

static bool is_counting(const struct entry *entry) {
    return entry->life == COUNTING && !entry->method.skipped;
}

static size_t size_of(const struct counted *method) {
    return strlen(method->holder) + strlen(method->name) + strlen(method->descriptor) + 3;
}

static void account(ptrdiff_t bytes) {
    table.bytes += (size_t)bytes;
    call_counts_allow(table.allowance > table.bytes ? table.allowance - table.bytes : 0);
}

static bool is_over(const struct entry *entry) {
    const uint64_t *totals = entry->method.totals, *least = table.thresholds;
    return (least[0] && totals[0] >= least[0]) || (least[1] && totals[1] >= least[1]);
}

static void absorb(struct entry *entry, const uint64_t sums[2]) {
    for (int i = 0; i < 2; i++) {
        entry->method.totals[i] += is_counting(entry) ? sums[i] - entry->sums[i] : 0;
        entry->sums[i] = sums[i];
    }
}

static void update(uint32_t number) {
    uint64_t sums[2];
    call_counts_sum(number, 1, sums);
    absorb(at(number), sums);
}

static void update_all(void) {
    uint64_t sums[2 * BATCH];
    for (uint32_t first = 0; first < count(); first += BATCH) {
        uint32_t size = count() - first < BATCH ? count() - first : BATCH;
        call_counts_sum(first, size, sums);
        for (size_t i = 0; i < size; i++)
            absorb(at(first + (uint32_t)i), sums + 2 * i);
    }
}

/* Its totals are up to date. */
static void arm(uint32_t number) {
    const struct entry *entry = at(number);
    for (int i = 0; i < 2; i++) {
        bool is_armed =
            table.is_sync && table.thresholds[i] && is_counting(entry) && entry->heat < CROSSED;
        int64_t left =
            is_armed ? max_i64((int64_t)(table.thresholds[i] - entry->method.totals[i]), 1) : 0;
        if (call_counts_tables.left[2 * number + i] != left)
            call_counts_tables.left[2 * number + i] = left;
    }
}

static void release(uint32_t number) {
    struct entry *entry = at(number);
    account(-(ptrdiff_t)(size_of(&entry->method) + OVERHEAD));
    free((char *)entry->method.holder);
    *entry = (struct entry){.next = table.free};
    table.free = number + 1;
}

void methods_begin_recording(size_t allowance) {
    pthread_mutex_lock(&lock);
    table.allowance = allowance;
    table.is_full = table.has_said_full = false;
    account(0);
    for (uint32_t i = 0; i < count(); i++) {
        struct entry *entry = at(i);
        if (entry->life >= UNLOADED)
            release(i);
        else if (entry->life != FREE)
            *entry =
                (struct entry){.method = {entry->method.holder, entry->method.name,
                                          entry->method.descriptor, .access = entry->method.access},
                               .key = entry->key,
                               .next = entry->next,
                               .life = IDLE};
    }
    pthread_mutex_unlock(&lock);
}

void methods_follow(const struct options *options) {
    pthread_mutex_lock(&lock);
    table.thresholds[0] = (uint64_t)options->hot_entries;
    table.thresholds[1] = (uint64_t)options->hot_loops;
    table.is_sync = options->hot_check == HOT_SYNC;
    update_all();
    for (uint32_t i = 0; i < count(); i++)
        arm(i);
    pthread_mutex_unlock(&lock);
}

static bool add_free_entry(void) {
    if (!call_counts_extend(count() + 1) || !buffer_reserve(&table.entries, sizeof(struct entry))) {
        table.entries.failed = false;
        return false;
    }
    table.entries.size += sizeof(struct entry);
    table.free = count();
    *at(table.free - 1) = (struct entry){0};
    account(sizeof(struct entry));
    return true;
}

/* Returns the number plus one, or 0. */
static uint32_t add(struct method_list *list, uint64_t key, const struct counted *method) {
    char *text = table.free || add_free_entry() ? malloc(size_of(method)) : NULL;
    uint32_t place = table.free;
    if (!text || !map_put(&table.numbers, key, place)) {
        free(text);
        return 0;
    }
    struct entry *entry = at(place - 1);
    table.free = entry->next;
    char *name = stpcpy(text, method->holder) + 1, *descriptor = stpcpy(name, method->name) + 1;
    stpcpy(descriptor, method->descriptor);
    *entry = (struct entry){.method = {text, name, descriptor, .access = method->access},
                            .key = key,
                            .next = list->first,
                            .life = IDLE};
    account((ptrdiff_t)(size_of(method) + OVERHEAD));
    return list->first = place;
}

/* What it has counted so far stays. */
static void set_state(uint32_t number, enum life life, const char *skipped) {
    struct entry *entry = at(number);
    update(number);
    entry->is_new |= life == COUNTING && (!entry->is_chosen || skipped != entry->method.skipped);
    entry->is_chosen |= life == COUNTING;
    entry->life = life;
    entry->method.skipped = skipped;
    arm(number);
}

int32_t methods_choose(struct method_list *list, const struct counted *method) {
    uint64_t key = hash_bytes(hash_bytes((uintptr_t)list, method->name, strlen(method->name)),
                              method->descriptor, strlen(method->descriptor));
    pthread_mutex_lock(&lock);
    uint32_t place = (uint32_t)map_get(&table.numbers, key);
    if (place || (place = add(list, key, method))) {
        set_state(place - 1, COUNTING, method->skipped);
        at(place - 1)->is_kept = true;
    }
    table.is_full |= !place;
    pthread_mutex_unlock(&lock);
    return (int32_t)place - 1;
}

void methods_skip(int32_t number, const char *why) {
    pthread_mutex_lock(&lock);
    set_state((uint32_t)number, COUNTING, why);
    pthread_mutex_unlock(&lock);
}

void methods_leave(struct method_list *list, const char *why) {
    pthread_mutex_lock(&lock);
    for (uint32_t place = list->first; place; place = at(place - 1)->next) {
        struct entry *entry = at(place - 1);
        if (entry->life == COUNTING && (why || !entry->is_kept))
            set_state(place - 1, why ? COUNTING : IDLE, why ? why : entry->method.skipped);
        entry->is_kept = false;
    }
    pthread_mutex_unlock(&lock);
}

void methods_unload(struct method_list *list) {
    pthread_mutex_lock(&lock);
    for (uint32_t place = list->first; place; place = at(place - 1)->next) {
        set_state(place - 1, UNLOADED, at(place - 1)->method.skipped);
        map_remove(&table.numbers, at(place - 1)->key);
    }
    pthread_mutex_unlock(&lock);
}

void methods_cross(uint32_t slot) {
    uint32_t number = slot / 2;
    pthread_mutex_lock(&lock);
    struct entry *entry = number < count() ? at(number) : NULL;
    bool is_first = entry && is_counting(entry) && entry->heat < CROSSED;
    if (is_first) {
        update(number);
        memcpy(entry->hot_at, entry->method.totals, sizeof entry->hot_at);
        entry->hot_at[slot % 2] = table.thresholds[slot % 2]; /* Others have counted on since. */
        entry->heat = REPORTED;
        arm(number);
    }
    pthread_mutex_unlock(&lock);
    if (!is_first ||
        current_thread_submit((struct sample){.kind = SAMPLE_HOT, .time = now(), .number = number},
                              NULL, NULL))
        return;
    pthread_mutex_lock(&lock);
    if (at(number)->heat == REPORTED) /* Unless another recording has begun since. */
        at(number)->heat = CROSSED;
    pthread_mutex_unlock(&lock);
}

void methods_take_growth(method_taker *take, void *context) {
    pthread_mutex_lock(&lock);
    update_all();
    for (uint32_t i = 0; i < count(); i++) {
        struct entry *entry = at(i);
        const uint64_t *totals = entry->method.totals,
                       growth[2] = {totals[0] - entry->reported[0], totals[1] - entry->reported[1]};
        if (entry->is_new || growth[0] || growth[1])
            take(context, &entry->method, growth);
        memcpy(entry->reported, totals, sizeof entry->reported);
        entry->is_new = false;
        if (entry->life == DEAD && (entry->heat == REPORTED || !is_over(entry)))
            release(i);
        else if (entry->life == UNLOADED)
            entry->life = DEAD;
    }
    if (table.is_full && !table.has_said_full)
        take(context, &the_rest, the_rest.totals);
    table.has_said_full = table.is_full;
    pthread_mutex_unlock(&lock);
}

void methods_take_hot(method_taker *take, void *context) {
    pthread_mutex_lock(&lock);
    update_all();
    for (uint32_t i = 0; i < count(); i++) {
        struct entry *entry = at(i);
        if (entry->heat == COLD && is_over(entry))
            entry->heat = table.is_sync ? OVERDUE : CROSSED;
        else if (entry->heat == OVERDUE)
            entry->heat = CROSSED;
        if (entry->heat == CROSSED) {
            take(context, &entry->method, entry->method.totals);
            entry->heat = REPORTED;
        }
    }
    pthread_mutex_unlock(&lock);
}

void methods_take_crossed(uint32_t number, method_taker *take, void *context) {
    pthread_mutex_lock(&lock);
    if (at(number)->heat == REPORTED)
        take(context, &at(number)->method, at(number)->hot_at);
    pthread_mutex_unlock(&lock);
}

void methods_list(method_taker *take, void *context) {
    pthread_mutex_lock(&lock);
    update_all();
    for (uint32_t i = 0; i < count(); i++) {
        at(i)->method.is_hot = at(i)->heat == REPORTED;
        if (at(i)->is_chosen && at(i)->life < UNLOADED)
            take(context, &at(i)->method, at(i)->method.totals);
    }
    if (table.is_full)
        take(context, &the_rest, the_rest.totals);
    pthread_mutex_unlock(&lock);
}

void methods_repeat_skipped(void) {
    pthread_mutex_lock(&lock);
    table.has_said_full = false;
    for (uint32_t i = 0; i < count(); i++)
        at(i)->is_new |= at(i)->life == COUNTING && at(i)->method.skipped;
    pthread_mutex_unlock(&lock);
}

size_t methods_memory(void) {
    pthread_mutex_lock(&lock);
    size_t bytes = table.bytes + call_counts_memory();
    pthread_mutex_unlock(&lock);
    return bytes;
}
