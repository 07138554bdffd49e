#include "agent/calls/timed_methods.h"

#include "agent/base/clock.h"
#include "agent/calls/waiting_calls.h"
#include "common/map.h"
#include <stdlib.h>
#include <string.h>

/* A method's histograms, and an unloaded one's number, are used again this long after it was last
 * timed. By then no thread is still adding a call. */
#define GRACE_PERIOD SECOND

/* A slow call's number may be in the sample queue, which two flushes are sure to empty. */
enum { TAKES_AFTER_UNLOADING = 2 };

enum { OVERHEAD = 80 /* The bytes that the map and malloc take for each entry. */ };
enum { MOST_REPEATED = 100 };

enum entry_state { FREE, IDLE, CHOSEN, UNLOADED };

struct entry {
    struct counted_method method;
    uint64_t key, unfinished;
    int64_t stopped; /* When it was last timed; 0 while it is, and once it has no histograms. */
    uint32_t next;   /* The next in its class or in the free list, as a number plus one. */
    enum entry_state state;
    bool is_reconfirmed; /* Chosen again since its class's last timed_methods_deselect_rest. */
};

/* One method, as one reader sees it. */
struct view {
    struct call_times times; /* What the reader has yet to take. */
    uint8_t takes_unloaded;
    bool matches, is_due, had_unfinished;
};

struct timed_reader {
    struct timed_reader *next;
    struct buffer views; /* One for each entry. */
    bool has_reported_full;
    char globs[GLOBS_MAX + 1];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
    struct buffer entries;
    struct map numbers; /* From a key to a number plus one. */
    uint32_t free, count;
    size_t allowance;
    size_t pending_bytes; /* Those of the histograms that readers have yet to take. */
    size_t bytes_before;  /* Those of the entries as the pattern was set. */
    size_t entry_bytes;
    struct timed_reader *readers;
    bool is_full;
} table;

static struct entry *entry_at(uint32_t number) {
    return (struct entry *)table.entries.data + number;
}

static struct view *view_of(const struct timed_reader *reader, uint32_t number) {
    return (struct view *)reader->views.data + number;
}

static bool is_timed(const struct entry *entry) {
    return entry->state == CHOSEN && !entry->method.skipped;
}

static size_t size_of(const struct counted_method *method) {
    return methods_size_of_names(method) + OVERHEAD + sizeof(struct entry) + sizeof(struct view) +
           call_times_size_of_method();
}

/* The histograms get what the entries leave, and at least a quarter. */
static void share_memory(void) {
    size_t rest = table.allowance > table.entry_bytes ? table.allowance - table.entry_bytes : 0;
    call_times_allow(rest > table.allowance / 4 ? rest : table.allowance / 4);
}

/* The entries may take half of the memory. Each later pattern may add a 16th, up to 3/4 in all. */
static bool has_room_for(size_t bytes) {
    size_t wanted = table.entry_bytes + bytes;
    return wanted <= table.allowance / 2 || (wanted <= table.bytes_before + table.allowance / 16 &&
                                             wanted <= table.allowance / 4 * 3);
}

/* Hands the calls that have ended to the readers. */
static void drain(uint32_t number) {
    struct entry *entry = entry_at(number);
    struct call_times times = {0};
    uint64_t begun = entry->unfinished + call_times_drain(number, &times);
    entry->unfinished = is_timed(entry) && begun > times.calls ? begun - times.calls : 0;
    for (struct timed_reader *reader = table.readers; reader; reader = reader->next) {
        struct view *view = view_of(reader, number);
        if (!view->matches || !is_timed(entry))
            continue;
        table.pending_bytes -= view->times.histogram.capacity;
        call_times_add(&view->times, &times);
        table.pending_bytes += view->times.histogram.capacity;
    }
    buffer_free(&times.histogram);
}

static void clear_times(struct view *view) {
    table.pending_bytes -= view->times.histogram.capacity;
    buffer_free(&view->times.histogram);
    view->times = (struct call_times){0};
}

static void set_state(uint32_t number, enum entry_state state, const char *skipped) {
    struct entry *entry = entry_at(number);
    bool was_timed = is_timed(entry), will_be_timed = state == CHOSEN && !skipped;
    if (was_timed != will_be_timed) {
        call_times_switch(number, false);
        drain(number);
        call_times_switch(number, will_be_timed);
        entry->stopped = will_be_timed ? 0 : now();
        entry->unfinished = 0;
    }
    bool is_news = state == CHOSEN && (entry->state != CHOSEN || skipped != entry->method.skipped);
    for (struct timed_reader *reader = table.readers; reader; reader = reader->next)
        view_of(reader, number)->is_due |= is_news && view_of(reader, number)->matches;
    entry->state = state;
    entry->method.skipped = skipped;
}

static bool is_known_as_unloaded(uint32_t number) {
    for (const struct timed_reader *reader = table.readers; reader; reader = reader->next)
        if (view_of(reader, number)->takes_unloaded < TAKES_AFTER_UNLOADING)
            return false;
    return entry_at(number)->state == UNLOADED;
}

static void release_if_unused(uint32_t number, int64_t time) {
    struct entry *entry = entry_at(number);
    if (entry->stopped && time - entry->stopped >= GRACE_PERIOD) {
        call_times_release(number);
        entry->stopped = 0;
    }
    if (entry->stopped || !is_known_as_unloaded(number))
        return;
    table.entry_bytes -= size_of(&entry->method);
    share_memory();
    free((char *)entry->method.holder);
    *entry = (struct entry){.next = table.free};
    table.free = number + 1;
    for (struct timed_reader *reader = table.readers; reader; reader = reader->next)
        *view_of(reader, number) = (struct view){0};
}

/* Gives the buffer `count` zeroed elements at least. */
static bool extend(struct buffer *buffer, size_t count, size_t size) {
    size_t added = count * size > buffer->size ? count * size - buffer->size : 0;
    uint8_t *room = added ? buffer_reserve(buffer, added) : NULL;
    buffer->failed = false;
    if (room) {
        memset(room, 0, added);
        buffer->size += added;
    }
    return room || !added;
}

struct timed_reader *timed_methods_open_reader(size_t allowance) {
    struct timed_reader *reader = calloc(1, sizeof *reader);
    pthread_mutex_lock(&lock);
    if (!table.readers) {
        table.allowance = allowance;
        share_memory();
        for (uint32_t i = 0; i < table.count; i++)
            release_if_unused(i, now());
    }
    if (reader && extend(&reader->views, table.count, sizeof(struct view))) {
        reader->next = table.readers;
        table.readers = reader;
    } else {
        free(reader);
        reader = NULL;
    }
    pthread_mutex_unlock(&lock);
    return reader;
}

void timed_methods_set_globs(struct timed_reader *reader, const char *globs) {
    if (strcmp(reader->globs, globs) == 0)
        return;
    pthread_mutex_lock(&lock);
    snprintf(reader->globs, sizeof reader->globs, "%s", globs);
    for (uint32_t i = 0; i < table.count; i++) {
        const struct entry *entry = entry_at(i);
        struct view *view = view_of(reader, i);
        bool matches = entry->state != FREE && methods_match(globs, &entry->method);
        if (matches != view->matches)
            drain(i);
        view->is_due |= matches && !view->matches && entry->state == CHOSEN;
        view->matches = matches;
    }
    pthread_mutex_unlock(&lock);
}

void timed_methods_close_reader(struct timed_reader *reader) {
    if (!reader)
        return;
    pthread_mutex_lock(&lock);
    for (struct timed_reader **link = &table.readers; *link;)
        if (*link == reader)
            *link = reader->next;
        else
            link = &(*link)->next;
    for (uint32_t i = 0; i < table.count; i++)
        clear_times(view_of(reader, i));
    pthread_mutex_unlock(&lock);
    buffer_free(&reader->views);
    free(reader);
}

void timed_methods_begin_pattern(void) {
    pthread_mutex_lock(&lock);
    table.bytes_before = table.entry_bytes;
    table.is_full = false;
    pthread_mutex_unlock(&lock);
}

static bool add_free_entry(void) {
    for (struct timed_reader *reader = table.readers; reader; reader = reader->next)
        if (!extend(&reader->views, table.count + 1, sizeof(struct view)))
            return false;
    if (!extend(&table.entries, table.count + 1, sizeof(struct entry)) ||
        !call_times_extend(table.count + 1))
        return false;
    table.free = ++table.count;
    return true;
}

/* Adds an IDLE entry. Returns its number plus one, or 0 if there is no room. */
static uint32_t add(struct method_list *list, uint64_t key, const struct counted_method *method) {
    struct counted_method copy;
    if (!has_room_for(size_of(method)) || (!table.free && !add_free_entry()) ||
        !methods_copy_names(&copy, method))
        return 0;
    uint32_t link = table.free;
    if (!map_put(&table.numbers, key, link)) {
        free((char *)copy.holder);
        return 0;
    }
    table.free = entry_at(link - 1)->next;
    *entry_at(link - 1) = (struct entry){copy, key, .next = list->first, .state = IDLE};
    table.entry_bytes += size_of(method);
    share_memory();
    for (struct timed_reader *reader = table.readers; reader; reader = reader->next)
        view_of(reader, link - 1)->matches = methods_match(reader->globs, method);
    return list->first = link;
}

int32_t timed_methods_select(struct method_list *list, const struct counted_method *method) {
    uint64_t key = methods_key(list, method);
    pthread_mutex_lock(&lock);
    uint32_t link = (uint32_t)map_get(&table.numbers, key);
    link = link ? link : add(list, key, method);
    if (link) {
        set_state(link - 1, CHOSEN, method->skipped);
        entry_at(link - 1)->is_reconfirmed = true;
    } else {
        table.is_full = true;
    }
    pthread_mutex_unlock(&lock);
    return (int32_t)link - 1;
}

void timed_methods_skip(int32_t number, const char *why) {
    pthread_mutex_lock(&lock);
    set_state((uint32_t)number, CHOSEN, why);
    pthread_mutex_unlock(&lock);
}

void timed_methods_deselect_rest(struct method_list *list, const char *why) {
    pthread_mutex_lock(&lock);
    for (uint32_t link = list->first; link; link = entry_at(link - 1)->next) {
        struct entry *entry = entry_at(link - 1);
        if (entry->state == CHOSEN && (why || !entry->is_reconfirmed))
            set_state(link - 1, entry->is_reconfirmed ? CHOSEN : IDLE,
                      entry->is_reconfirmed ? why : NULL);
        entry->is_reconfirmed = false;
    }
    pthread_mutex_unlock(&lock);
}

void timed_methods_unload(struct method_list *list) {
    pthread_mutex_lock(&lock);
    for (uint32_t link = list->first; link; link = entry_at(link - 1)->next) {
        map_remove(&table.numbers, entry_at(link - 1)->key);
        set_state(link - 1, UNLOADED, entry_at(link - 1)->method.skipped);
    }
    pthread_mutex_unlock(&lock);
}

static void take_one(struct view *view, const struct entry *entry, timed_method_taker *take,
                     void *context) {
    uint64_t unfinished = view->matches ? entry->unfinished : 0;
    if (view->is_due || view->times.nanos || view->times.calls || unfinished ||
        view->had_unfinished)
        take(context, &(struct timed_method){entry->method, view->times, unfinished});
    clear_times(view);
    view->had_unfinished = unfinished;
    view->is_due = false;
    view->takes_unloaded += entry->state == UNLOADED && view->takes_unloaded < UINT8_MAX;
}

void timed_methods_take(struct timed_reader *reader, timed_method_taker *take, void *context) {
    int64_t time = now();
    pthread_mutex_lock(&lock);
    for (uint32_t i = 0; i < table.count; i++) {
        if (view_of(reader, i)->matches && is_timed(entry_at(i)))
            drain(i);
        take_one(view_of(reader, i), entry_at(i), take, context);
        release_if_unused(i, time);
    }
    if (table.is_full && !reader->has_reported_full && *reader->globs)
        take(context, &(struct timed_method){.method = methods_overflow_row});
    reader->has_reported_full = table.is_full;
    pthread_mutex_unlock(&lock);
}

void timed_methods_repeat(struct timed_reader *reader) {
    pthread_mutex_lock(&lock);
    reader->has_reported_full = false;
    for (uint32_t i = 0, repeated = 0; i < table.count; i++) {
        const struct entry *entry = entry_at(i);
        if (view_of(reader, i)->matches && entry->state == CHOSEN)
            view_of(reader, i)->is_due |= entry->method.skipped || repeated++ < MOST_REPEATED;
    }
    pthread_mutex_unlock(&lock);
}

bool timed_methods_describe(uint32_t number, const char *globs, timed_method_taker *take,
                            void *context) {
    pthread_mutex_lock(&lock);
    bool matches = number < table.count && entry_at(number)->state != FREE &&
                   methods_match(globs, &entry_at(number)->method);
    if (matches)
        take(context, &(struct timed_method){.method = entry_at(number)->method});
    pthread_mutex_unlock(&lock);
    return matches;
}

size_t timed_methods_memory(void) {
    pthread_mutex_lock(&lock);
    size_t bytes = table.entry_bytes + table.pending_bytes + call_times_memory();
    for (const struct timed_reader *reader = table.readers; reader; reader = reader->next)
        bytes += reader->next ? reader->views.size : 0; /* entry_bytes has one reader's. */
    pthread_mutex_unlock(&lock);
    return bytes + waiting_calls_memory();
}
