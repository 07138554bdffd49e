#include "agent/calls/timed_methods.h"

#include "agent/base/clock.h"
#include "agent/base/log.h"
#include "agent/calls/waiting_calls.h"
#include <stdlib.h>
#include <string.h>

/* A method's histograms, and an unloaded one's number, are used again this long after it was last
 * timed. By then no thread is still adding a call. */
#define GRACE_PERIOD SECOND

enum { MOST_REPEATED = 100 };

struct entry {
    struct table_entry base;
    uint64_t unfinished;
    int64_t stopped; /* When it was last timed; 0 while it is, and once it has no histograms. */
};

struct view {
    struct table_view base;
    bool had_unfinished;
    struct call_times times; /* What the reader has yet to take. */
};

struct timed_reader {
    struct table_reader base;
};

static struct method_table *const table = &timed_methods_table;

static struct {
    size_t allowance;
    size_t pending; /* The histograms that readers have yet to take. */
    size_t before;  /* The entries, as the pattern was set. */
} memory;

static struct entry *entry_at(uint32_t number) { return method_table_entry(table, number); }

static struct view *view_of(const struct table_reader *reader, uint32_t number) {
    return method_table_view(table, reader, number);
}

static bool is_timed(const struct entry *entry) { return method_table_is_on(&entry->base); }

/* Without its names, and with one reader's view. */
static size_t size_of_entry(void) {
    return sizeof(struct entry) + sizeof(struct view) + call_times_size_of_method();
}

static size_t entry_bytes(void) { return table->name_bytes + table->used * size_of_entry(); }

/* The histograms get what the entries leave, and at least a quarter. */
static void share_memory(void) {
    size_t rest = memory.allowance > entry_bytes() ? memory.allowance - entry_bytes() : 0;
    call_times_allow(rest > memory.allowance / 4 ? rest : memory.allowance / 4);
}

/* The entries may take half of the memory. Each later pattern may add a 16th, up to 3/4 in all. */
static bool has_room(size_t name_bytes) {
    size_t wanted = entry_bytes() + name_bytes + size_of_entry();
    return wanted <= memory.allowance / 2 ||
           (wanted <= memory.before + memory.allowance / 16 && wanted <= memory.allowance / 4 * 3);
}

/* Hands the calls that have ended to the readers. */
static void drain(uint32_t number) {
    struct entry *entry = entry_at(number);
    struct call_times times = {0};
    uint64_t begun = entry->unfinished + call_times_drain(number, &times);
    entry->unfinished = is_timed(entry) && begun > times.calls ? begun - times.calls : 0;
    for (struct table_reader *reader = table->readers; reader; reader = reader->next) {
        struct view *view = view_of(reader, number);
        if (!view->base.matches || !is_timed(entry))
            continue;
        memory.pending -= view->times.histogram.capacity;
        call_times_add(&view->times, &times);
        memory.pending += view->times.histogram.capacity;
    }
    buffer_free(&times.histogram);
}

static void clear_times(struct view *view) {
    memory.pending -= view->times.histogram.capacity;
    buffer_free(&view->times.histogram);
    view->times = (struct call_times){0};
}

static void change_state(uint32_t number, enum entry_state state, const char *skipped) {
    struct entry *entry = entry_at(number);
    bool will_be_timed = state == ENTRY_CHOSEN && !skipped;
    if (is_timed(entry) != will_be_timed) {
        call_times_switch(number, false);
        drain(number);
        call_times_switch(number, will_be_timed);
        entry->stopped = will_be_timed ? 0 : now();
        entry->unfinished = 0;
    }
    method_table_set_state(table, number, state, skipped);
}

struct method_table timed_methods_table = {.entry_size = sizeof(struct entry),
                                           .view_size = sizeof(struct view),
                                           .has_room = has_room,
                                           .extend = call_times_extend,
                                           .note_resize = share_memory,
                                           .change_state = change_state,
                                           .lock = PTHREAD_MUTEX_INITIALIZER};

/* `is_gone` tells that the method is unloaded, and that no reader needs it. */
static void release_if_unused(uint32_t number, bool is_gone, int64_t time) {
    struct entry *entry = entry_at(number);
    if (entry->stopped && time - entry->stopped >= GRACE_PERIOD) {
        call_times_release(number);
        entry->stopped = 0;
    }
    if (is_gone && !entry->stopped)
        method_table_release(table, number);
}

struct timed_reader *timed_methods_open_reader(size_t allowance) {
    struct timed_reader *reader = calloc(1, sizeof *reader);
    pthread_mutex_lock(&table->lock);
    if (!table->readers) {
        memory.allowance = allowance;
        share_memory();
        for (uint32_t i = 0; i < table->count; i++)
            release_if_unused(i, entry_at(i)->base.state == ENTRY_UNLOADED, now());
    }
    if (reader && !method_table_add_reader(table, &reader->base)) {
        free(reader);
        reader = NULL;
    }
    pthread_mutex_unlock(&table->lock);
    return reader;
}

void timed_methods_set_globs(struct timed_reader *reader, const char *globs) {
    pthread_mutex_lock(&table->lock);
    method_table_set_globs(table, &reader->base, globs, drain);
    pthread_mutex_unlock(&table->lock);
}

void timed_methods_close_reader(struct timed_reader *reader) {
    if (!reader)
        return;
    pthread_mutex_lock(&table->lock);
    for (uint32_t i = 0; i < table->count; i++)
        clear_times(view_of(&reader->base, i));
    method_table_remove_reader(table, &reader->base);
    pthread_mutex_unlock(&table->lock);
    free(reader);
}

void timed_methods_begin_pattern(void) {
    pthread_mutex_lock(&table->lock);
    memory.before = entry_bytes();
    table->is_full = false;
    pthread_mutex_unlock(&table->lock);
}

static void take_one(struct view *view, const struct entry *entry, timed_method_taker *take,
                     void *context) {
    uint64_t unfinished = view->base.matches ? entry->unfinished : 0;
    if (view->base.is_new || view->times.nanos || view->times.calls || unfinished ||
        view->had_unfinished)
        take(context, &(struct timed_method){entry->base.method, view->times, unfinished});
    clear_times(view);
    view->had_unfinished = unfinished;
}

void timed_methods_take(struct timed_reader *reader, timed_method_taker *take, void *context) {
    int64_t time = now();
    pthread_mutex_lock(&table->lock);
    for (uint32_t i = 0; i < table->count; i++) {
        if (view_of(&reader->base, i)->base.matches && is_timed(entry_at(i)))
            drain(i);
        take_one(view_of(&reader->base, i), entry_at(i), take, context);
        release_if_unused(i, method_table_end_flush(table, &reader->base, i), time);
    }
    if (table->is_full && !reader->base.has_reported_full && *reader->base.globs)
        take(context, &(struct timed_method){.method = methods_overflow_row});
    reader->base.has_reported_full = table->is_full;
    pthread_mutex_unlock(&table->lock);
}

void timed_methods_repeat(struct timed_reader *reader) {
    pthread_mutex_lock(&table->lock);
    reader->base.has_reported_full = false;
    for (uint32_t i = 0, repeated = 0; i < table->count; i++) {
        const struct entry *entry = entry_at(i);
        if (view_of(&reader->base, i)->base.matches && entry->base.state == ENTRY_CHOSEN)
            view_of(&reader->base, i)->base.is_new |=
                entry->base.method.skipped || repeated++ < MOST_REPEATED;
    }
    pthread_mutex_unlock(&table->lock);
}

bool timed_methods_describe(uint32_t number, const char *globs, timed_method_taker *take,
                            void *context) {
    pthread_mutex_lock(&table->lock);
    bool matches = number < table->count && entry_at(number)->base.state != ENTRY_FREE &&
                   methods_match(globs, &entry_at(number)->base.method);
    if (matches)
        take(context, &(struct timed_method){.method = entry_at(number)->base.method});
    pthread_mutex_unlock(&table->lock);
    return matches;
}

/* Some skipped methods, and the first of them. */
struct skips {
    unsigned count;
    const char *reason;
    char name[200];
};

static void add_skip(struct skips *skips, const struct counted_method *method) {
    if (skips->count++)
        return;
    skips->reason = method->skipped;
    snprintf(skips->name, sizeof skips->name, "%s.%s", method->holder, method->name);
    for (char *slash = skips->name; (slash = strchr(slash, '/'));)
        *slash = '.';
}

static bool can_be_mended(const char *reason) {
    return reason != methods_native_reason && reason != methods_intrinsic_reason &&
           reason != methods_finalizer_reason;
}

/* Where one row stands for all classes, there has been a warning already. */
void timed_methods_warn_of_skipped(const char *glob) {
    struct skips mendable = {0}, lasting = {0};
    bool has_timed = false, has_warned = false;
    pthread_mutex_lock(&table->lock);
    for (uint32_t i = 0; i < table->count; i++) {
        const struct counted_method *method = &entry_at(i)->base.method;
        if (entry_at(i)->base.state != ENTRY_CHOSEN || !methods_match(glob, method))
            continue;
        has_timed |= !method->skipped;
        has_warned |= strcmp(method->holder, "*") == 0;
        if (method->skipped)
            add_skip(can_be_mended(method->skipped) ? &mendable : &lasting, method);
    }
    pthread_mutex_unlock(&table->lock);
    const struct skips *skips = mendable.count || has_timed ? &mendable : &lasting;
    if (has_warned || !skips->count)
        return;
    if (skips->count == 1)
        log_warning("latency=%s: %s is not timed, as %s", glob, skips->name, skips->reason);
    else
        log_warning(
            "latency=%s: %u methods are not timed, which the report lists; %s is not, as %s", glob,
            skips->count, skips->name, skips->reason);
}

size_t timed_methods_memory(void) {
    pthread_mutex_lock(&table->lock);
    size_t bytes = entry_bytes() + memory.pending + call_times_memory();
    for (const struct table_reader *reader = table->readers; reader; reader = reader->next)
        bytes += reader->next ? reader->views.size : 0; /* entry_bytes has one reader's. */
    pthread_mutex_unlock(&table->lock);
    return bytes + waiting_calls_memory();
}
