#include "agent/calls/methods.h"

#include "agent/base/clock.h"
#include "agent/calls/call_counts.h"
#include "agent/calls/pattern.h"
#include "agent/capture/current_thread.h"
#include "common/buffer.h"
#include "common/hash.h"
#include "common/map.h"
#include <stdlib.h>

enum { BATCH = 1024, OVERHEAD = 80 /* Of an entry: the map's, and malloc's. */ };

/* An IDLE method may still run code that counts, which is ignored. An UNLOADED one is kept until
 * every reader has reported it. */
enum life { FREE, IDLE, COUNTING, UNLOADED };

/* OVERDUE: its thread should report it at any moment, unless that runs code from before `sync`.
 * CROSSED: it is hot, and no sample says so. QUEUED: it is hot, and its sample is in the queue. */
enum heat { COLD, OVERDUE, CROSSED, QUEUED, REPORTED };

/* An unloaded method's number may be in the sample queue, which two flushes are sure to empty. */
enum { FLUSHES_AFTER_UNLOADING = 2 };

struct entry {
    struct counted method;
    uint64_t key;
    uint64_t sums[2]; /* Of its slots, when they were last read. */
    uint32_t next;    /* In its class or among the free ones: a number plus one. */
    enum life life;
    bool is_chosen; /* Since the last reset. */
    bool is_kept;   /* Chosen since its class's last methods_leave. */
};

/* One method, as one reader sees it. */
struct view {
    uint64_t totals[2];   /* Counted while the reader's pattern matched it. */
    uint64_t reported[2]; /* The part of those that the reader has taken. */
    uint64_t hot_at[2];
    uint8_t heat; /* enum heat */
    uint8_t flushes_unloaded;
    bool matches, is_new;
};

struct methods_reader {
    struct methods_reader *next;
    struct buffer views; /* One for each entry. */
    uint64_t thresholds[2];
    bool is_sync, has_said_full;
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
    for (struct methods_reader *reader = table.readers; (reader); (reader) = (reader)->next)

static const struct counted the_rest = {
    "*", "*", "()V", .skipped = "there was no room for further methods; raise the memory option"};

static uint32_t count(void) { return (uint32_t)(table.entries.size / sizeof(struct entry)); }

static struct entry *at(uint32_t number) { return (struct entry *)table.entries.data + number; }

static struct view *view_of(const struct methods_reader *reader, uint32_t number) {
    return (struct view *)reader->views.data + number;
}

/* The rows that stand for all classes, or for all of a class's methods, have "*" as those names. */
static bool matches(const char *globs, const struct counted *method) {
    if (strcmp(method->holder, "*") == 0)
        return *globs != '\0';
    return strcmp(method->name, "*") == 0 ? pattern_may_match(globs, method->holder)
                                          : pattern_match(globs, method->holder, method->name) != 0;
}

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

static bool is_over(const struct methods_reader *reader, const struct view *view) {
    const uint64_t *least = reader->thresholds;
    return view->matches &&
           ((least[0] && view->totals[0] >= least[0]) || (least[1] && view->totals[1] >= least[1]));
}

static void absorb(uint32_t number, const uint64_t sums[2]) {
    struct entry *entry = at(number);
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
    absorb(number, sums);
}

static void update_all(void) {
    uint64_t sums[2 * BATCH];
    for (uint32_t first = 0; first < count(); first += BATCH) {
        uint32_t size = count() - first < BATCH ? count() - first : BATCH;
        call_counts_sum(first, size, sums);
        for (size_t i = 0; i < size; i++)
            absorb(first + (uint32_t)i, sums + 2 * i);
    }
}

/* The entries (0) or back-edges (1) until the thread that counts must tell this reader that the
 * method is hot; or 0 if it need not. */
static int64_t counts_until_hot(const struct methods_reader *reader, uint32_t number, int which) {
    const struct view *view = view_of(reader, number);
    bool is_armed = reader->is_sync && reader->thresholds[which] && view->matches &&
                    view->heat < CROSSED && is_counting(at(number));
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
    struct entry *entry = at(number);
    account(-(ptrdiff_t)(size_of(&entry->method) + OVERHEAD));
    free((char *)entry->method.holder);
    *entry = (struct entry){.next = table.free};
    table.free = number + 1;
    FOR_EACH_READER (reader)
        *view_of(reader, number) = (struct view){0};
}

void methods_reset_if_unread(size_t allowance) {
    pthread_mutex_lock(&lock);
    for (uint32_t i = 0; !table.readers && i < count(); i++) {
        struct entry *entry = at(i);
        if (entry->life == UNLOADED)
            release(i);
        else if (entry->life != FREE)
            *entry =
                (struct entry){.method = {entry->method.holder, entry->method.name,
                                          entry->method.descriptor, .access = entry->method.access},
                               .key = entry->key,
                               .next = entry->next,
                               .life = IDLE};
    }
    if (!table.readers) {
        table.allowance = allowance;
        table.is_full = false;
        account(0);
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
    account((ptrdiff_t)added);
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
        view->matches = at(i)->life != FREE && matches(reader->globs, &at(i)->method);
        view->is_new |= view->matches && !did_match && at(i)->life == COUNTING;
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
    account(-(ptrdiff_t)reader->views.size);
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
    FOR_EACH_READER (reader)
        view_of(reader, place - 1)->matches = matches(reader->globs, method);
    return list->first = place;
}

/* What it has counted so far stays. */
static void set_state(uint32_t number, enum life life, const char *skipped) {
    struct entry *entry = at(number);
    update(number);
    bool is_news =
        life == COUNTING && (entry->life != COUNTING || skipped != entry->method.skipped);
    FOR_EACH_READER (reader)
        view_of(reader, number)->is_new |= is_news && view_of(reader, number)->matches;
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

/* Marks the method as hot for the readers whose countdown has run out. Returns whether there was
 * any. If the countdown has been set anew since, only those that are over their threshold count. */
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
        view->heat = QUEUED;
        has_any = true;
    }
    at(number)->method.is_hot |= has_any;
    arm(number);
    return has_any;
}

void methods_cross(uint32_t slot) {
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
        if (view_of(reader, number)->heat == QUEUED)
            view_of(reader, number)->heat = CROSSED;
    pthread_mutex_unlock(&lock);
}

static bool is_done_with_unloaded(uint32_t number) {
    FOR_EACH_READER (reader) {
        const struct view *view = view_of(reader, number);
        if (view->flushes_unloaded < FLUSHES_AFTER_UNLOADING ||
            (view->heat != REPORTED && is_over(reader, view)))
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
            take(context, &at(i)->method, growth);
        memcpy(view->reported, view->totals, sizeof view->reported);
        view->is_new = false;
        if (at(i)->life != UNLOADED)
            continue;
        view->flushes_unloaded += view->flushes_unloaded < FLUSHES_AFTER_UNLOADING;
        if (is_done_with_unloaded(i))
            release(i);
    }
    if (table.is_full && !reader->has_said_full)
        take(context, &the_rest, the_rest.totals);
    reader->has_said_full = table.is_full;
    pthread_mutex_unlock(&lock);
}

void methods_take_hot(struct methods_reader *reader, method_taker *take, void *context) {
    pthread_mutex_lock(&lock);
    update_all();
    for (uint32_t i = 0; i < count(); i++) {
        struct view *view = view_of(reader, i);
        if (view->heat == COLD && is_over(reader, view))
            view->heat = reader->is_sync ? OVERDUE : CROSSED;
        else if (view->heat == OVERDUE)
            view->heat = CROSSED;
        if (view->heat == CROSSED) {
            take(context, &at(i)->method, view->totals);
            view->heat = REPORTED;
            at(i)->method.is_hot = true;
            arm(i);
        }
    }
    pthread_mutex_unlock(&lock);
}

bool methods_has_crossed(const struct methods_reader *reader, uint32_t number) {
    pthread_mutex_lock(&lock);
    bool has_crossed = number < count() && view_of(reader, number)->heat == QUEUED;
    pthread_mutex_unlock(&lock);
    return has_crossed;
}

void methods_take_crossed(struct methods_reader *reader, uint32_t number, method_taker *take,
                          void *context) {
    pthread_mutex_lock(&lock);
    struct view *view = view_of(reader, number);
    take(context, &at(number)->method, view->hot_at);
    view->heat = REPORTED;
    pthread_mutex_unlock(&lock);
}

void methods_list(method_taker *take, void *context) {
    pthread_mutex_lock(&lock);
    update_all();
    for (uint32_t i = 0; i < count(); i++)
        if (at(i)->is_chosen && at(i)->life != UNLOADED)
            take(context, &at(i)->method, at(i)->method.totals);
    if (table.is_full)
        take(context, &the_rest, the_rest.totals);
    pthread_mutex_unlock(&lock);
}

void methods_repeat_skipped(struct methods_reader *reader) {
    pthread_mutex_lock(&lock);
    reader->has_said_full = false;
    for (uint32_t i = 0; i < count(); i++)
        view_of(reader, i)->is_new |=
            view_of(reader, i)->matches && at(i)->life == COUNTING && at(i)->method.skipped;
    pthread_mutex_unlock(&lock);
}

size_t methods_memory(void) {
    pthread_mutex_lock(&lock);
    size_t bytes = table.bytes + call_counts_memory();
    pthread_mutex_unlock(&lock);
    return bytes;
}
