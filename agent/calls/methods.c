#include "agent/calls/methods.h"

#include "agent/base/clock.h"
#include "agent/calls/call_counts.h"
#include "agent/capture/current_thread.h"
#include <stdlib.h>
#include <string.h>

enum { BATCH = 1024 };

/* How far a method has got in being reported as hot to one reader.
 *
 * OVERDUE: with hot-check=sync, it is over the threshold, and the counting thread should report it
 * at any moment. That never happens if the thread runs code from before `sync` was set.
 *
 * CROSSED: it is hot, and no sample says so.
 *
 * QUEUED: it is hot, and its sample is in the queue. */
enum hot_state { NOT_HOT, OVERDUE, CROSSED, QUEUED, REPORTED };

struct entry {
    struct table_entry base;
    uint64_t sums[2]; /* The sums of its two counter slots when they were last read. */
    bool is_chosen;   /* Selected since the last reset. */
};

struct view {
    struct table_view base;
    uint8_t hot_state;    /* enum hot_state */
    uint64_t totals[2];   /* Counted while the reader's pattern matched it. */
    uint64_t reported[2]; /* The part of those that the reader has taken. */
    uint64_t hot_at[2];
};

struct methods_reader {
    struct table_reader base;
    uint64_t thresholds[2];
    bool is_sync;
};

static struct method_table *const table = &methods_table;
static size_t allowance;

#define FOR_EACH_READER(reader)                                                                \
    for (struct methods_reader * (reader) = (struct methods_reader *)table->readers; (reader); \
         (reader) = (struct methods_reader *)(reader)->base.next)

static struct entry *entry_at(uint32_t number) { return method_table_entry(table, number); }

static struct view *view_of(const struct methods_reader *reader, uint32_t number) {
    return method_table_view(table, &reader->base, number);
}

static bool is_counting(const struct entry *entry) { return method_table_is_on(&entry->base); }

static size_t table_bytes(void) {
    size_t bytes = table->name_bytes + table->entries.size;
    FOR_EACH_READER (reader)
        bytes += reader->base.views.size;
    return bytes;
}

/* The counters get what the table leaves. */
static void share_memory(void) {
    size_t bytes = table_bytes();
    call_counts_allow(allowance > bytes ? allowance - bytes : 0);
}

static bool is_over_threshold(const struct methods_reader *reader, const struct view *view) {
    const uint64_t *thresholds = reader->thresholds;
    return view->base.matches && ((thresholds[0] && view->totals[0] >= thresholds[0]) ||
                                  (thresholds[1] && view->totals[1] >= thresholds[1]));
}

static void add_growth(uint32_t number, const uint64_t sums[2]) {
    struct entry *entry = entry_at(number);
    for (int i = 0; i < 2; i++) {
        uint64_t growth = is_counting(entry) ? sums[i] - entry->sums[i] : 0;
        entry->sums[i] = sums[i];
        if (!growth)
            continue;
        entry->base.method.totals[i] += growth;
        FOR_EACH_READER (reader)
            view_of(reader, number)->totals[i] +=
                view_of(reader, number)->base.matches ? growth : 0;
    }
}

static void update(uint32_t number) {
    uint64_t sums[2];
    call_counts_sum(number, 1, sums);
    add_growth(number, sums);
}

static void update_all(void) {
    uint64_t sums[2 * BATCH];
    for (uint32_t first = 0; first < table->count; first += BATCH) {
        uint32_t size = table->count - first < BATCH ? table->count - first : BATCH;
        call_counts_sum(first, size, sums);
        for (size_t i = 0; i < size; i++)
            add_growth(first + (uint32_t)i, sums + 2 * i);
    }
}

/* The entries (0) or back-edges (1) until the thread that counts must tell this reader that the
 * method is hot; or 0 if it need not. */
static int64_t counts_until_hot(const struct methods_reader *reader, uint32_t number, int which) {
    const struct view *view = view_of(reader, number);
    bool is_armed = reader->is_sync && reader->thresholds[which] && view->base.matches &&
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
    for (uint32_t i = 0; i < table->count; i++)
        arm(i);
}

/* The counts so far are kept. */
static void change_state(uint32_t number, enum entry_state state, const char *skipped) {
    update(number);
    method_table_set_state(table, number, state, skipped);
    entry_at(number)->is_chosen |= state == ENTRY_CHOSEN;
    arm(number);
}

struct method_table methods_table = {.entry_size = sizeof(struct entry),
                                     .view_size = sizeof(struct view),
                                     .extend = call_counts_extend,
                                     .note_resize = share_memory,
                                     .change_state = change_state,
                                     .lock = PTHREAD_MUTEX_INITIALIZER};

static void reset(struct entry *entry) {
    const struct counted_method *method = &entry->base.method;
    *entry = (struct entry){.base = {.method = {method->holder, method->name, method->descriptor,
                                                .access = method->access},
                                     .key = entry->base.key,
                                     .next = entry->base.next,
                                     .state = ENTRY_IDLE}};
}

void methods_reset_if_unread(size_t bytes) {
    pthread_mutex_lock(&table->lock);
    for (uint32_t i = 0; !table->readers && i < table->count; i++) {
        if (entry_at(i)->base.state == ENTRY_UNLOADED)
            method_table_release(table, i);
        else if (entry_at(i)->base.state != ENTRY_FREE)
            reset(entry_at(i));
    }
    if (!table->readers) {
        allowance = bytes;
        table->is_full = false;
        share_memory();
    }
    pthread_mutex_unlock(&table->lock);
}

struct methods_reader *methods_open_reader(void) {
    struct methods_reader *reader = calloc(1, sizeof *reader);
    pthread_mutex_lock(&table->lock);
    bool is_open = reader && method_table_add_reader(table, &reader->base);
    pthread_mutex_unlock(&table->lock);
    if (is_open)
        return reader;
    free(reader);
    return NULL;
}

void methods_configure_reader(struct methods_reader *reader, const struct options *options) {
    pthread_mutex_lock(&table->lock);
    update_all();
    reader->thresholds[0] = (uint64_t)options->hot_entries;
    reader->thresholds[1] = (uint64_t)options->hot_loops;
    reader->is_sync = options->hot_check == HOT_SYNC;
    method_table_set_globs(table, &reader->base, options->calls, NULL);
    arm_all();
    pthread_mutex_unlock(&table->lock);
}

void methods_close_reader(struct methods_reader *reader) {
    if (!reader)
        return;
    pthread_mutex_lock(&table->lock);
    method_table_remove_reader(table, &reader->base);
    arm_all();
    pthread_mutex_unlock(&table->lock);
    free(reader);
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
    entry_at(number)->base.method.is_hot |= has_any;
    arm(number);
    return has_any;
}

void methods_mark_hot(uint32_t slot) {
    uint32_t number = slot / 2;
    pthread_mutex_lock(&table->lock);
    bool is_hot = number < table->count && mark_crossed(number, (int)(slot % 2));
    pthread_mutex_unlock(&table->lock);
    if (!is_hot ||
        current_thread_submit(
            (struct sample){.source = SOURCE_calls, .time = now(), .number = number}, NULL, NULL))
        return;
    pthread_mutex_lock(&table->lock);
    FOR_EACH_READER (reader)
        if (view_of(reader, number)->hot_state == QUEUED)
            view_of(reader, number)->hot_state = CROSSED;
    pthread_mutex_unlock(&table->lock);
}

static bool is_hot_and_unreported(uint32_t number) {
    FOR_EACH_READER (reader) {
        const struct view *view = view_of(reader, number);
        if (view->hot_state != REPORTED && is_over_threshold(reader, view))
            return true;
    }
    return false;
}

void methods_take_growth(struct methods_reader *reader, method_taker *take, void *context) {
    pthread_mutex_lock(&table->lock);
    update_all();
    for (uint32_t i = 0; i < table->count; i++) {
        struct view *view = view_of(reader, i);
        const uint64_t growth[2] = {view->totals[0] - view->reported[0],
                                    view->totals[1] - view->reported[1]};
        if (view->base.is_new || growth[0] || growth[1])
            take(context, &entry_at(i)->base.method, growth);
        memcpy(view->reported, view->totals, sizeof view->reported);
        if (method_table_end_flush(table, &reader->base, i) && !is_hot_and_unreported(i))
            method_table_release(table, i);
    }
    if (table->is_full && !reader->base.has_reported_full)
        take(context, &methods_overflow_row, methods_overflow_row.totals);
    reader->base.has_reported_full = table->is_full;
    pthread_mutex_unlock(&table->lock);
}

void methods_take_hot(struct methods_reader *reader, method_taker *take, void *context) {
    pthread_mutex_lock(&table->lock);
    update_all();
    for (uint32_t i = 0; i < table->count; i++) {
        struct view *view = view_of(reader, i);
        if (view->hot_state == NOT_HOT && is_over_threshold(reader, view))
            view->hot_state = reader->is_sync ? OVERDUE : CROSSED;
        else if (view->hot_state == OVERDUE)
            view->hot_state = CROSSED;
        if (view->hot_state == CROSSED) {
            take(context, &entry_at(i)->base.method, view->totals);
            view->hot_state = REPORTED;
            entry_at(i)->base.method.is_hot = true;
            arm(i);
        }
    }
    pthread_mutex_unlock(&table->lock);
}

bool methods_has_crossed(const struct methods_reader *reader, uint32_t number) {
    pthread_mutex_lock(&table->lock);
    bool has_crossed = number < table->count && view_of(reader, number)->hot_state == QUEUED;
    pthread_mutex_unlock(&table->lock);
    return has_crossed;
}

void methods_take_crossed(struct methods_reader *reader, uint32_t number, method_taker *take,
                          void *context) {
    pthread_mutex_lock(&table->lock);
    struct view *view = view_of(reader, number);
    take(context, &entry_at(number)->base.method, view->hot_at);
    view->hot_state = REPORTED;
    pthread_mutex_unlock(&table->lock);
}

void methods_list(method_taker *take, void *context) {
    pthread_mutex_lock(&table->lock);
    update_all();
    for (uint32_t i = 0; i < table->count; i++)
        if (entry_at(i)->is_chosen && entry_at(i)->base.state != ENTRY_UNLOADED)
            take(context, &entry_at(i)->base.method, entry_at(i)->base.method.totals);
    if (table->is_full)
        take(context, &methods_overflow_row, methods_overflow_row.totals);
    pthread_mutex_unlock(&table->lock);
}

void methods_repeat_skipped(struct methods_reader *reader) {
    pthread_mutex_lock(&table->lock);
    reader->base.has_reported_full = false;
    for (uint32_t i = 0; i < table->count; i++)
        view_of(reader, i)->base.is_new |= view_of(reader, i)->base.matches &&
                                           entry_at(i)->base.state == ENTRY_CHOSEN &&
                                           entry_at(i)->base.method.skipped;
    pthread_mutex_unlock(&table->lock);
}

size_t methods_memory(void) {
    pthread_mutex_lock(&table->lock);
    size_t bytes = table_bytes() + call_counts_memory();
    pthread_mutex_unlock(&table->lock);
    return bytes;
}
