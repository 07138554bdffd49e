/* A table of matched methods, and of what each consumer has seen of them. `calls` has one
 * (methods.h) and `latency` another (timed_methods.h). Any thread; nothing here calls the JVM.
 *
 * A method keeps its number until its class is unloaded, even from one recording to the next, since
 * a frame of old code may still be running under that number. */
#pragma once
#include "common/buffer.h"
#include "common/map.h"
#include "common/options.h"
#include <pthread.h>

/* The methods of one class. All zeros is none. */
struct method_list {
    uint32_t first; /* A number plus one. */
};

struct counted_method {
    const char *holder, *name, *descriptor; /* UTF-8, as in java/util/HashMap. */
    uint16_t access;
    /* Why the method is not counted or timed, as a string that is never freed; or NULL. */
    const char *skipped;
    bool is_hot;        /* Whether it has become hot for any reader. */
    uint64_t totals[2]; /* Entries and back-edges. */
};

/* The reasons for a skip that no option can mend. */
extern const char methods_native_reason[], methods_intrinsic_reason[], methods_finalizer_reason[];

/* Stands for the methods that a full table has left out. */
extern const struct counted_method methods_overflow_row;

bool methods_match(const char *globs, const struct counted_method *method);

/* Old code may still report an IDLE method, which is then ignored. An UNLOADED method stays in the
 * table until every reader has reported it. */
enum entry_state { ENTRY_FREE, ENTRY_IDLE, ENTRY_CHOSEN, ENTRY_UNLOADED };

/* The table's owner has larger structures for entries, views and readers, which begin with these.
 */
struct table_entry {
    struct counted_method method;
    uint64_t key;
    uint32_t next; /* The next in its class or in the free list, as a number plus one. */
    enum entry_state state;
    bool is_reconfirmed; /* Chosen again since its class's last method_table_deselect_rest. */
};

/* One method, as one reader sees it. */
struct table_view {
    bool matches;
    bool is_new; /* The reader is to report it, even if it has not run. */
    uint8_t flushes_unloaded;
};

/* One consumer. It has only the methods that match its own pattern, from when they first did. */
struct table_reader {
    struct table_reader *next;
    struct buffer views; /* One for each entry. */
    bool has_reported_full;
    char globs[GLOBS_MAX + 1];
};

struct method_table {
    /* The owner sets these. The functions are called with the lock. */
    size_t entry_size, view_size;
    bool (*has_room)(size_t name_bytes); /* For one more method. May be NULL. */
    bool (*extend)(uint32_t count);      /* Makes room for the figures of that many methods. */
    void (*note_resize)(void);           /* The table's memory has changed. */
    /* Calls method_table_set_state, and starts or stops the method's figures around that. */
    void (*change_state)(uint32_t number, enum entry_state state, const char *skipped);
    pthread_mutex_t lock;

    struct buffer entries;
    struct map numbers; /* From a key to a number plus one. */
    uint32_t free;      /* The first of the free list, as a number plus one. */
    uint32_t count;     /* Of all entries. */
    uint32_t used;      /* Of those that are not free. */
    size_t name_bytes;  /* With what the map and malloc take for each. */
    struct table_reader *readers;
    bool is_full;
};

/* Finds or adds the method, and counts or times it from now on unless method->skipped is set.
 * Returns its number, or -1 if the table is full. */
int32_t method_table_select(struct method_table *table, struct method_list *list,
                            const struct counted_method *method);

/* Stops counting or timing the method, and lists it as skipped. `why` must never be freed. */
void method_table_skip(struct method_table *table, int32_t number, const char *why);

/* Stops counting or timing the class's methods for which method_table_select has not been called
 * since the last call of this function. If `why` is not NULL, all its chosen methods are listed as
 * skipped instead. */
void method_table_deselect_rest(struct method_table *table, struct method_list *list,
                                const char *why);

/* The class has been unloaded. The list may then be freed. The methods' numbers are reused once
 * every reader has reported them. */
void method_table_unload(struct method_table *table, struct method_list *list);

/* The rest is for the table's owner, which holds the lock. */

static inline void *method_table_entry(const struct method_table *table, uint32_t number) {
    return table->entries.data + number * table->entry_size;
}

static inline void *method_table_view(const struct method_table *table,
                                      const struct table_reader *reader, uint32_t number) {
    return reader->views.data + number * table->view_size;
}

/* Whether the method is being counted or timed. */
static inline bool method_table_is_on(const struct table_entry *entry) {
    return entry->state == ENTRY_CHOSEN && !entry->method.skipped;
}

void method_table_set_state(struct method_table *table, uint32_t number, enum entry_state state,
                            const char *skipped);

/* `reader` starts as zeros, and matches nothing. Returns false when out of memory. */
bool method_table_add_reader(struct method_table *table, struct table_reader *reader);
void method_table_remove_reader(struct method_table *table, struct table_reader *reader);

/* Calls `before_change`, unless it is NULL, for each method that begins or ceases to match. */
void method_table_set_globs(struct method_table *table, struct table_reader *reader,
                            const char *globs, void (*before_change)(uint32_t number));

/* Call it for each method that a flush has passed. Returns whether the method is unloaded, and
 * every reader has finished with it. */
bool method_table_end_flush(struct method_table *table, struct table_reader *reader,
                            uint32_t number);

/* Frees the entry of an unloaded method. */
void method_table_release(struct method_table *table, uint32_t number);
