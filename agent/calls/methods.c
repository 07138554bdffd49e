#include "agent/calls/methods.h"

#include "agent/base/clock.h"
#include "agent/calls/call_counts.h"
#include "agent/capture/current_thread.h"
#include "common/buffer.h"
#include "common/map.h"
#include <stdlib.h>
#include <string.h>

enum { BATCH = 1024, OVERHEAD = 80 /* The bytes that the map and malloc take for each entry. */ };

/* An IDLE method is not counted, though old code may still increment its slots. An UNLOADED method
 * stays in the table until every reader has reported it. */
enum entry_state { FREE, IDLE, COUNTING, UNLOADED };

/* How far a method has got in being reported as hot to one reader.
 *
 * OVERDUE: with hot-check=sync, it is over the threshold, and the counting thread should report it
 * at any moment. That never happens if the thread runs code from before `sync` was set.
 *
 * CROSSED: it is hot, and no sample says so.
 *
 * QUEUED: it is hot, and its sample is in the queue. */
enum hot_state { NOT_HOT, OVERDUE, CROSSED, QUEUED, REPORTED };

/* An unloaded method's number may be in the sample queue, which two flushes are sure to empty. */
enum { FLUSHES_AFTER_UNLOADING = 2 };

struct entry {
    struct counted_method method;
    uint64_t key;
    uint64_t sums[2]; /* The sums of its two counter slots when they were last read. */
    uint32_t next;    /* The next in its class or in the free list, as a number plus one. */
    enum entry_state state;
    bool is_chosen;      /* Passed to methods_select since the last reset. */
    bool is_reconfirmed; /* Chosen again since its class's last methods_deselect_rest. */
};

/* One method, as one reader sees it. */
struct view {
    uint64_t totals[2];   /* Counted while the reader's pattern matched it. */
    uint64_t reported[2]; /* The part of those that the reader has taken. */
    uint64_t hot_at[2];
    uint8_t hot_state; /* enum hot_state */
    uint8_t flushes_unloaded;
    bool matches, is_new;
};

struct methods_reader {
    struct methods_reader *next;
    struct buffer views; /* One for each entry. */
    uint64_t thresholds[2];
    bool is_sync, has_reported_full;
    char globs[GLOBS_MAX + 1];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
    struct buffer entries;
    struct map numbers; /* From a key to a number plus one. */
    uint32_t free;
    size_t bytes, allowance;
    struct methods_reader *readers;
    bool is_full;
} table;

#define FOR_EACH_READER(reader) \
    for (struct methods_reader * (reader) = table.readers; (reader); (reader) = (reader)->next)

/* Below, a `link` is a method's number plus one, so that 0 can stand for none. */

static uint32_t count(void) { return (uint32_t)(table.entries.size / sizeof(struct entry)); }

static struct entry *entry_at(uint32_t number) {
    return (struct entry *)table.entries.data + number;
}

static struct view *view_of(const struct methods_reader *reader, uint32_t number) {
    return (struct view *)reader->views.data + number;
}

static bool is_counting(const struct entry *entry) {
    return entry->state == COUNTING && !entry->method.skipped;
}

static void account_bytes(ptrdiff_t bytes) {
    table.bytes += (size_t)bytes;
    call_counts_allow(table.allowance > table.bytes ? table.allowance - table.bytes : 0);
}

static bool is_over_threshold(const struct methods_reader *reader, const struct view *view) {
    const uint64_t *thresholds = reader->thresholds;
    return view->matches && ((thresholds[0] && view->totals[0] >= thresholds[0]) ||
                             (thresholds[1] && view->totals[1] >= thresholds[1]));
}

static void add_growth(uint32_t number, const uint64_t sums[2]) {
    struct entry *entry = entry_at(number);
    for (int i = 0; i < 2; i++) {
        uint64_t growth = is_counting(entry) ? sums[i] - entry->sums[i] : 0;
        entry->sums[i] = sums[i];
        if (!growth)
            continue;
        entry->method.totals[i] += growth;
        FOR_EACH_READER (reader)
            view_of(reader, number)->totals[i] += view_of(reader, number)->matches ? growth : 0;
    }
}

static void update(uint32_t number) {
    uint64_t sums[2];
    call_counts_sum(number, 1, sums);
    add_growth(number, sums);
}

static void update_all(void) {
    uint64_t sums[2 * BATCH];
    for (uint32_t first = 0; first < count(); first += BATCH) {
        uint32_t size = count() - first < BATCH ? count() - first : BATCH;
        call_counts_sum(first, size, sums);
        for (size_t i = 0; i < size; i++)
            add_growth(first + (uint32_t)i, sums + 2 * i);
    }
}

/* The entries (0) or back-edges (1) until the thread that counts must tell this reader that the
 * method is hot; or 0 if it need not. */
static int64_t counts_until_hot(const struct methods_reader *reader, uint32_t number, int which) {
    const struct view *view = view_of(reader, number);
    bool is_armed = reader->is_sync && reader->thresholds[which] && view->matches &&
                    view->hot_state < CROSSED && is_counting(entry_at(number));
    return is_armed ? max_i64((int64_t)(reader->thresholds[which] - view->totals[which]), 1) : 0;
}

static int64_t fewest_until_hot(uint32_t number, int which) {
    int64_t fewest = 0;
    FOR_EACH_READER (reader)
        fewest = shorter_interval(fewest, counts_until_hot(reader, number, which));
    return fewest;
}

/* Sets the countdowns that the rewritten code runs down. The totals must be up to date. */
static void arm(uint32_t number) {
    for (int i = 0; i < 2; i++) {
        int64_t left = fewest_until_hot(number, i);
        if (call_counts_tables.left[2 * number + i] != left)
            call_counts_tables.left[2 * number + i] = left;
    }
}

static void arm_all(void) {
    update_all();
    for (uint32_t i = 0; i < count(); i++)
        arm(i);
}

static void release(uint32_t number) {
    struct entry *entry = entry_at(number);
    account_bytes(-(ptrdiff_t)(methods_size_of_names(&entry->method) + OVERHEAD));
    free((char *)entry->method.holder);
    *entry = (struct entry){.next = table.free};
    table.free = number + 1;
    FOR_EACH_READER (reader)
        *view_of(reader, number) = (struct view){0};
}

void methods_reset_if_unread(size_t allowance) {
    pthread_mutex_lock(&lock);
    for (uint32_t i = 0; !table.readers && i < count(); i++) {
        struct entry *entry = entry_at(i);
        if (entry->state == UNLOADED)
            release(i);
        else if (entry->state != FREE)
            *entry =
                (struct entry){.method = {entry->method.holder, entry->method.name,
                                          entry->method.descriptor, .access = entry->method.access},
                               .key = entry->key,
                               .next = entry->next,
                               .state = IDLE};
    }
    if (!table.readers) {
        table.allowance = allowance;
        table.is_full = false;
        account_bytes(0);
    }
    pthread_mutex_unlock(&lock);
}

/* Gives the reader a view for each of `wanted` entries. */
static bool extend_views(struct methods_reader *reader, uint32_t wanted) {
    size_t size = wanted * sizeof(struct view);
    if (size <= reader->views.size)
        return true;
    size_t added = size - reader->views.size;
    if (!buffer_reserve(&reader->views, added)) {
        reader->views.failed = false;
        return false;
    }
    memset(reader->views.data + reader->views.size, 0, added);
    reader->views.size = size;
    account_bytes((ptrdiff_t)added);
    return true;
}

struct methods_reader *methods_open_reader(void) {
    struct methods_reader *reader = calloc(1, sizeof *reader);
    pthread_mutex_lock(&lock);
    bool is_open = reader && extend_views(reader, count());
    if (is_open) {
        reader->next = table.readers;
        table.readers = reader;
    }
    pthread_mutex_unlock(&lock);
    if (is_open)
        return reader;
    free(reader);
    return NULL;
}

void methods_configure_reader(struct methods_reader *reader, const struct options *options) {
    pthread_mutex_lock(&lock);
    update_all();
    reader->thresholds[0] = (uint64_t)options->hot_entries;
    reader->thresholds[1] = (uint64_t)options->hot_loops;
    reader->is_sync = options->hot_check == HOT_SYNC;
    bool has_new_globs = strcmp(reader->globs, options->calls) != 0;
    memcpy(reader->globs, options->calls, sizeof reader->globs);
    for (uint32_t i = 0; has_new_globs && i < count(); i++) {
        struct view *view = view_of(reader, i);
        bool did_match = view->matches;
        view->matches =
            entry_at(i)->state != FREE && methods_match(reader->globs, &entry_at(i)->method);
        view->is_new |= view->matches && !did_match && entry_at(i)->state == COUNTING;
    }
    arm_all();
    pthread_mutex_unlock(&lock);
}

void methods_close_reader(struct methods_reader *reader) {
    if (!reader)
        return;
    pthread_mutex_lock(&lock);
    struct methods_reader **link = &table.readers;
    while (*link != reader)
        link = &(*link)->next;
    *link = reader->next;
    account_bytes(-(ptrdiff_t)reader->views.size);
    arm_all();
    pthread_mutex_unlock(&lock);
    buffer_free(&reader->views);
    free(reader);
}

static bool add_free_entry(void) {
    FOR_EACH_READER (reader)
        if (!extend_views(reader, count() + 1))
            return false;
    if (!call_counts_extend(count() + 1) || !buffer_reserve(&table.entries, sizeof(struct entry))) {
        table.entries.failed = false;
        return false;
    }
    table.entries.size += sizeof(struct entry);
    table.free = count();
    *entry_at(table.free - 1) = (struct entry){0};
    account_bytes(sizeof(struct entry));
    return true;
}

/* Adds an IDLE entry. Returns its number plus one, or 0 when out of memory. */
static uint32_t add(struct method_list *list, uint64_t key, const struct counted_method *method) {
    struct counted_method copy = {0};
    bool is_copied = (table.free || add_free_entry()) && methods_copy_names(&copy, method);
    uint32_t link = table.free;
    if (!is_copied || !map_put(&table.numbers, key, link)) {
        free((char *)copy.holder);
        return 0;
    }
    struct entry *entry = entry_at(link - 1);
    table.free = entry->next;
    *entry = (struct entry){.method = copy, .key = key, .next = list->first, .state = IDLE};
    account_bytes((ptrdiff_t)(methods_size_of_names(method) + OVERHEAD));
    FOR_EACH_READER (reader)
        view_of(reader, link - 1)->matches = methods_match(reader->globs, method);
    return list->first = link;
}

/* The counts so far are kept. */
static void set_state(uint32_t number, enum entry_state state, const char *skipped) {
    struct entry *entry = entry_at(number);
    update(number);
    bool has_changed =
        state == COUNTING && (entry->state != COUNTING || skipped != entry->method.skipped);
    FOR_EACH_READER (reader)
        view_of(reader, number)->is_new |= has_changed && view_of(reader, number)->matches;
    entry->is_chosen |= state == COUNTING;
    entry->state = state;
    entry->method.skipped = skipped;
    arm(number);
}

int32_t methods_select(struct method_list *list, const struct counted_method *method) {
    uint64_t key = methods_key(list, method);
    pthread_mutex_lock(&lock);
    uint32_t link = (uint32_t)map_get(&table.numbers, key);
    if (link || (link = add(list, key, method))) {
        set_state(link - 1, COUNTING, method->skipped);
        entry_at(link - 1)->is_reconfirmed = true;
    }
    table.is_full |= !link;
    pthread_mutex_unlock(&lock);
    return (int32_t)link - 1;
}

/* Stops counting the method, and lists it as skipped. `why` must never be freed. */
void methods_skip(int32_t number, const char *why) {
    pthread_mutex_lock(&lock);
    set_state((uint32_t)number, COUNTING, why);
    pthread_mutex_unlock(&lock);
}

void methods_deselect_rest(struct method_list *list, const char *why) {
    pthread_mutex_lock(&lock);
    for (uint32_t link = list->first; link; link = entry_at(link - 1)->next) {
        struct entry *entry = entry_at(link - 1);
        if (entry->state == COUNTING && (why || !entry->is_reconfirmed))
            set_state(link - 1, why ? COUNTING : IDLE, why ? why : entry->method.skipped);
        entry->is_reconfirmed = false;
    }
    pthread_mutex_unlock(&lock);
}

void methods_unload(struct method_list *list) {
    pthread_mutex_lock(&lock);
    for (uint32_t link = list->first; link; link = entry_at(link - 1)->next) {
        set_state(link - 1, UNLOADED, entry_at(link - 1)->method.skipped);
        map_remove(&table.numbers, entry_at(link - 1)->key);
    }
    pthread_mutex_unlock(&lock);
}

/* Marks the method as hot for the readers whose countdown has run out. Returns whether there were
 * any. If another thread has restarted the countdown meanwhile, only readers that are at their
 * threshold are marked. */
static bool mark_crossed(uint32_t number, int which) {
    update(number);
    int64_t due = call_counts_tables.left[2 * number + which] ? 1 : fewest_until_hot(number, which);
    bool has_any = false;
    FOR_EACH_READER (reader) {
        struct view *view = view_of(reader, number);
        int64_t left = counts_until_hot(reader, number, which);
        if (!left || left > due)
            continue;
        memcpy(view->hot_at, view->totals, sizeof view->hot_at);
        view->hot_at[which] = reader->thresholds[which]; /* Other threads have counted on since. */
        view->hot_state = QUEUED;
        has_any = true;
    }
    entry_at(number)->method.is_hot |= has_any;
    arm(number);
    return has_any;
}

void methods_mark_hot(uint32_t slot) {
    uint32_t number = slot / 2;
    pthread_mutex_lock(&lock);
    bool is_hot = number < count() && mark_crossed(number, (int)(slot % 2));
    pthread_mutex_unlock(&lock);
    if (!is_hot ||
        current_thread_submit(
            (struct sample){.source = SOURCE_calls, .time = now(), .number = number}, NULL, NULL))
        return;
    pthread_mutex_lock(&lock);
    FOR_EACH_READER (reader)
        if (view_of(reader, number)->hot_state == QUEUED)
            view_of(reader, number)->hot_state = CROSSED;
    pthread_mutex_unlock(&lock);
}

static bool is_done_with_unloaded(uint32_t number) {
    FOR_EACH_READER (reader) {
        const struct view *view = view_of(reader, number);
        if (view->flushes_unloaded < FLUSHES_AFTER_UNLOADING ||
            (view->hot_state != REPORTED && is_over_threshold(reader, view)))
            return false;
    }
    return true;
}

void methods_take_growth(struct methods_reader *reader, method_taker *take, void *context) {
    pthread_mutex_lock(&lock);
    update_all();
    for (uint32_t i = 0; i < count(); i++) {
        struct view *view = view_of(reader, i);
        const uint64_t growth[2] = {view->totals[0] - view->reported[0],
                                    view->totals[1] - view->reported[1]};
        if (view->is_new || growth[0] || growth[1])
            take(context, &entry_at(i)->method, growth);
        memcpy(view->reported, view->totals, sizeof view->reported);
        view->is_new = false;
        if (entry_at(i)->state != UNLOADED)
            continue;
        view->flushes_unloaded += view->flushes_unloaded < FLUSHES_AFTER_UNLOADING;
        if (is_done_with_unloaded(i))
            release(i);
    }
    if (table.is_full && !reader->has_reported_full)
        take(context, &methods_overflow_row, methods_overflow_row.totals);
    reader->has_reported_full = table.is_full;
    pthread_mutex_unlock(&lock);
}

void methods_take_hot(struct methods_reader *reader, method_taker *take, void *context) {
    pthread_mutex_lock(&lock);
    update_all();
    for (uint32_t i = 0; i < count(); i++) {
        struct view *view = view_of(reader, i);
        if (view->hot_state == NOT_HOT && is_over_threshold(reader, view))
            view->hot_state = reader->is_sync ? OVERDUE : CROSSED;
        else if (view->hot_state == OVERDUE)
            view->hot_state = CROSSED;
        if (view->hot_state == CROSSED) {
            take(context, &entry_at(i)->method, view->totals);
            view->hot_state = REPORTED;
            entry_at(i)->method.is_hot = true;
            arm(i);
        }
    }
    pthread_mutex_unlock(&lock);
}

bool methods_has_crossed(const struct methods_reader *reader, uint32_t number) {
    pthread_mutex_lock(&lock);
    bool has_crossed = number < count() && view_of(reader, number)->hot_state == QUEUED;
    pthread_mutex_unlock(&lock);
    return has_crossed;
}

void methods_take_crossed(struct methods_reader *reader, uint32_t number, method_taker *take,
                          void *context) {
    pthread_mutex_lock(&lock);
    struct view *view = view_of(reader, number);
    take(context, &entry_at(number)->method, view->hot_at);
    view->hot_state = REPORTED;
    pthread_mutex_unlock(&lock);
}

void methods_list(method_taker *take, void *context) {
    pthread_mutex_lock(&lock);
    update_all();
    for (uint32_t i = 0; i < count(); i++)
        if (entry_at(i)->is_chosen && entry_at(i)->state != UNLOADED)
            take(context, &entry_at(i)->method, entry_at(i)->method.totals);
    if (table.is_full)
        take(context, &methods_overflow_row, methods_overflow_row.totals);
    pthread_mutex_unlock(&lock);
}

void methods_repeat_skipped(struct methods_reader *reader) {
    pthread_mutex_lock(&lock);
    reader->has_reported_full = false;
    for (uint32_t i = 0; i < count(); i++)
        view_of(reader, i)->is_new |= view_of(reader, i)->matches &&
                                      entry_at(i)->state == COUNTING && entry_at(i)->method.skipped;
    pthread_mutex_unlock(&lock);
}

size_t methods_memory(void) {
    pthread_mutex_lock(&lock);
    size_t bytes = table.bytes + call_counts_memory();
    pthread_mutex_unlock(&lock);
    return bytes;
}
