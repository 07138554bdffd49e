/* The table of the methods that `calls` has matched, with their counts. Any thread; nothing here
 * calls the JVM.
 *
 * A method keeps its number until its class is unloaded, even from one recording to the next, since
 * a frame of old code may still be counting under that number. */
#pragma once
#include "agent/calls/method_names.h"
#include "common/options.h"

/* One consumer's view of the counts: it has only the methods that match its own pattern, counted
 * from when they first did, and its own thresholds for when they are hot. */
struct methods_reader;

/* Does nothing while a reader is open. Otherwise forgets all counts, and limits the table and the
 * counters to `allowance` bytes. A method is counted again only after the next methods_select for
 * it. */
void methods_reset_if_unread(size_t allowance);

/* Returns NULL when out of memory. It matches nothing until methods_configure_reader. */
struct methods_reader *methods_open_reader(void);

/* Takes `calls`, and the options that say when a method is hot. */
void methods_configure_reader(struct methods_reader *reader, const struct options *options);

/* Accepts NULL. */
void methods_close_reader(struct methods_reader *reader);

/* Finds or adds the method, and counts it from now on unless method->skipped is set. Returns its
 * number, or -1 if the table is full. */
int32_t methods_select(struct method_list *list, const struct counted_method *method);

void methods_skip(int32_t number, const char *why);

/* Stops counting the class's methods for which methods_select has not been called since the last
 * call of this function. If `why` is not NULL, all its counted methods are listed as skipped
 * instead. */
void methods_deselect_rest(struct method_list *list, const char *why);

/* The class has been unloaded. The list may then be freed. The methods' numbers are reused once
 * every reader has reported them. */
void methods_unload(struct method_list *list);

/* Called by the Java thread whose count has made a method hot. Queues a sample with its stack. */
void methods_mark_hot(uint32_t slot);

/* The remaining functions call `take` for each method with a lock held, so `take` must call nothing
 * in this file. */
typedef void method_taker(void *context, const struct counted_method *method,
                          const uint64_t counts[2]);

/* Gives the methods that are new to the reader or have counted since its last call, with the
 * growth. */
void methods_take_growth(struct methods_reader *reader, method_taker *take, void *context);

/* Gives the methods that have become hot and have no sample in the queue, with their totals. */
void methods_take_hot(struct methods_reader *reader, method_taker *take, void *context);

/* For a sample from methods_mark_hot: whether it is for this reader. If so, the second function
 * gives its method, with the counts at which that became hot. */
bool methods_has_crossed(const struct methods_reader *reader, uint32_t number);
void methods_take_crossed(struct methods_reader *reader, uint32_t number, method_taker *take,
                          void *context);

/* Gives every method whose class is still there, with its totals since the last reset. */
void methods_list(method_taker *take, void *context);

/* Has the next methods_take_growth give the skipped methods again. */
void methods_repeat_skipped(struct methods_reader *reader);

size_t methods_memory(void);
