/* The methods that `latency` has matched, with the times of their calls. Any thread; nothing here
 * calls the JVM. */
#pragma once
#include "agent/calls/call_times.h"
#include "agent/calls/method_table.h"

extern struct method_table timed_methods_table;

/* One consumer's view: the calls of the methods that match its own pattern, from when they did. */
struct timed_reader;

/* The first reader limits the table and the histograms to `allowance` bytes. Returns NULL when out
 * of memory. It matches nothing until timed_methods_set_globs. */
struct timed_reader *timed_methods_open_reader(size_t allowance);
void timed_methods_set_globs(struct timed_reader *reader, const char *globs);

/* Accepts NULL. */
void timed_methods_close_reader(struct timed_reader *reader);

/* Before the classes follow a new pattern. A method keeps its entry while its class is loaded, so a
 * pattern that fills the table must leave some room for later ones. */
void timed_methods_begin_pattern(void);

struct timed_method {
    struct counted_method method; /* Without totals. */
    struct call_times times;
    uint64_t unfinished; /* The calls that have begun and not ended. */
};

/* Is called with a lock held, so it must call nothing in this file. */
typedef void timed_method_taker(void *context, const struct timed_method *method);

/* Gives the methods that are new to the reader or have been running since its last call, with the
 * calls that have ended since then. */
void timed_methods_take(struct timed_reader *reader, timed_method_taker *take, void *context);

/* Has the next timed_methods_take also give the methods that are skipped,
 * and, unless there are very many, those that are not being called. */
void timed_methods_repeat(struct timed_reader *reader);

/* Gives the method with that number, without times, if it matches the globs. */
bool timed_methods_describe(uint32_t number, const char *globs, timed_method_taker *take,
                            void *context);

/* Warns if methods that match the glob are not timed. A native method and the like is worth that
 * only if no method is timed. */
void timed_methods_warn_of_skipped(const char *glob);

size_t timed_methods_memory(void);
