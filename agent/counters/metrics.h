/* The registry of the application's metrics (counters, variables, constants and gauges), from Java
 * and C alike, each with its latest value. Any thread, never a signal handler. A metric lasts as
 * long as the process. */
#pragma once
#include "common/error.h"
#include "common/perfdata.h"
#include <stdatomic.h>

enum {
    METRIC_LIMIT = 1024,
    METRIC_NAME_LENGTH = 128,
    METRIC_TEXT_SIZE = 256,
    METRIC_NO_OWNER = -1
};

/* The Java API's class Metric has the kinds in the same order. */
enum metric_kind { METRIC_CONSTANT, METRIC_COUNTER, METRIC_VARIABLE, METRIC_GAUGE };

struct metric_spec {
    char name[METRIC_NAME_LENGTH + 1];
    enum metric_kind kind;
    enum perf_unit unit;
};

struct metric {
    struct metric_spec spec;
    unsigned index;
    /* The Java client that supplies the value, or CONTEXT_OF_C, or METRIC_NO_OWNER. A counter is
     * the sum of all clients and C code, whoever owns it. */
    atomic_int owner;

    /* Guarded by a lock in metrics.c, so only for the functions below. */
    bool has_value, is_text;
    int64_t number;
    char text[METRIC_TEXT_SIZE];
};

bool metrics_check_name(const char *name, struct error *err);

/* Finds or makes the metric of that name. If several Java clients add it, the last becomes its
 * owner. Returns NULL if the name is taken by an incompatible metric, or there are too many. */
struct metric *metrics_add(const struct metric_spec *spec, int owner, struct error *err);

/* The client `owner` has been unloaded. If it owned the metric, `next_owner` now does: another
 * client that has the metric, or METRIC_NO_OWNER. */
void metrics_disown(struct metric *metric, int owner, int next_owner);

/* Entries never move, and every index below the total is valid. */
unsigned metrics_total(void);
struct metric *metrics_at(unsigned index);

/* `text` is NULL for a number. Returns false for a change from number to text or back, and for any
 * change of a constant. */
bool metrics_set(struct metric *metric, int64_t number, const char *text);

/* One source of a counter (a Java client, or C code) has reached `count`. Adds the growth since
 * *last_count, which the caller keeps for that source, and updates it. */
void metrics_count(struct metric *metric, int64_t *last_count, int64_t count);

/* Returns false if the metric has no value yet. The entry may point to `text_copy`. */
bool metrics_get(const struct metric *metric, struct perf_entry *entry,
                 char text_copy[METRIC_TEXT_SIZE]);

/* Receives what one thread has added to a counter. The id is 0 for a group of threads. */
typedef void metric_part_taker(void *context, const char *thread, int64_t id, int64_t count);
