/* The methods that `calls` has matched, with their counts. Any thread; nothing here calls the JVM.
 */
#pragma once
#include "agent/calls/method_table.h"

extern struct method_table methods_table;

/* One consumer's view of the counts: it has only the methods that match its own pattern, counted
 * from when they first did, and its own thresholds for when they are hot. */
struct methods_reader;

/* Does nothing while a reader is open. Otherwise forgets all counts, and limits the table and the
 * counters to that many bytes. A method is counted again only after the next method_table_select
 * for it. */
void methods_reset_if_unread(size_t bytes);

/* Returns NULL when out of memory. It matches nothing until methods_configure_reader. */
struct methods_reader *methods_open_reader(void);

/* Takes `calls`, and the options that say when a method is hot. */
void methods_configure_reader(struct methods_reader *reader, const struct options *options);

/* Accepts NULL. */
void methods_close_reader(struct methods_reader *reader);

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
