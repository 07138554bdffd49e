/* The methods that `calls` has matched, and what they have counted in this recording. Any thread;
 * nothing here calls the JVM.
 *
 * A method keeps its number until its class is unloaded, also from one recording to the next: an
 * old frame may still be counting under it. */
#pragma once
#include "common/options.h"

/* The methods of one class. All zeros is none. */
struct method_list {
    uint32_t first; /* A number plus one. */
};

struct counted {
    const char *holder, *name, *descriptor; /* UTF-8, as in java/util/HashMap. */
    uint16_t access;
    const char *skipped; /* Why it is not counted, in a text that lasts; or NULL. */
    bool is_hot;         /* Set by methods_list. */
    uint64_t totals[2];  /* Entries and back-edges. */
};

/* Forgets all counts. The table and the counts may take that many bytes. */
void methods_begin_recording(size_t allowance);

/* Takes the options that say when a method is hot. */
void methods_follow(const struct options *options);

/* Finds or adds it, and counts from now on unless it is skipped. Returns -1 if there is no room. */
int32_t methods_choose(struct method_list *list, const struct counted *method);

void methods_skip(int32_t number, const char *why);

/* Ends the counting of those that were not chosen since the last call. With a reason, it lists all
 * of them as skipped instead. */
void methods_leave(struct method_list *list, const char *why);

/* Their class is gone. The list may be freed; the numbers are used again once they are reported. */
void methods_unload(struct method_list *list);

/* By the thread whose count made the method hot. Queues the event. */
void methods_cross(uint32_t slot);

/* The rest give each method to `take`, which must call nothing here. */
typedef void method_taker(void *context, const struct counted *method, const uint64_t counts[2]);

/* The writer. Those that are new, or have counted since the last call, with the growth. */
void methods_take_growth(method_taker *take, void *context);

/* The writer. Those that have become hot and have no event yet, with their totals. */
void methods_take_hot(method_taker *take, void *context);

/* The writer. The one of an event from methods_cross. */
void methods_take_crossed(uint32_t number, method_taker *take, void *context);

/* Each of this recording whose class is still there, with its totals. */
void methods_list(method_taker *take, void *context);

/* Makes those that are skipped new again, for a reader that has not seen them. */
void methods_repeat_skipped(void);

size_t methods_memory(void);
