/* The methods that `calls` has matched, and what they have counted. Any thread;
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
    bool is_hot;         /* For any reader. */
    uint64_t totals[2];  /* Entries and back-edges. */
};

/* One consumer's view of the counts: it has only the methods that match its own pattern, counted
 * from when they first did, and its own thresholds for when they are hot. */
struct methods_reader;

/* Unless a reader is open, forgets all counts. The table and the counts may then take that many
 * bytes. Methods are counted again only once they are chosen again. */
void methods_reset_if_unread(size_t allowance);

/* Returns NULL when out of memory. It matches nothing until methods_configure_reader. */
struct methods_reader *methods_open_reader(void);

/* Takes `calls`, and the options that say when a method is hot. */
void methods_configure_reader(struct methods_reader *reader, const struct options *options);

/* Accepts NULL. */
void methods_close_reader(struct methods_reader *reader);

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

/* Gives the methods that are new to the reader or have counted since its last call, with the
 * growth. */
void methods_take_growth(struct methods_reader *reader, method_taker *take, void *context);

/* Gives the methods that have become hot and have no sample in the queue, with their totals. */
void methods_take_hot(struct methods_reader *reader, method_taker *take, void *context);

/* For a sample from methods_cross: whether it is for this reader. If so, the second function gives
 * its method, with the counts at which that became hot. */
bool methods_has_crossed(const struct methods_reader *reader, uint32_t number);
void methods_take_crossed(struct methods_reader *reader, uint32_t number, method_taker *take,
                          void *context);

/* Gives every method whose class is still there, with its totals since the last reset. */
void methods_list(method_taker *take, void *context);

/* Has the next methods_take_growth give the skipped methods again. */
void methods_repeat_skipped(struct methods_reader *reader);

size_t methods_memory(void);
