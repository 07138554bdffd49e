/* The application's counters and other values, from Java and C alike, each with its latest value.
 * Any thread. They last as long as the process. */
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

/* Java's Metric has the same order. */
enum metric_kind { METRIC_CONSTANT, METRIC_COUNTER, METRIC_VARIABLE, METRIC_GAUGE };

struct metric_spec {
    char name[METRIC_NAME_LENGTH + 1];
    enum metric_kind kind;
    enum perf_unit unit;
};

struct metric {
    struct metric_spec spec;
    unsigned index;
    /* The copy of the Java API that gives its value, or CONTEXT_OF_C. All add to a counter. */
    atomic_int owner;

    /* Changed only by the functions below. */
    bool has_value, is_text;
    int64_t number;
    char text[METRIC_TEXT_SIZE];
};

bool metrics_check_name(const char *name, struct error *err);

/* Finds or makes it. Of several copies of the Java API, the last to come is its owner. Returns NULL
 * if the name clashes. */
struct metric *metrics_add(const struct metric_spec *spec, int owner, struct error *err);

/* That copy has gone. The heir is another that has the name, or METRIC_NO_OWNER. */
void metrics_disown(struct metric *metric, int owner, int heir);

/* Entries never move, and every index below the total is valid. */
unsigned metrics_total(void);
struct metric *metrics_at(unsigned index);

/* `text` is NULL for a number. Refuses a change from one to the other, and any of a constant. */
bool metrics_set(struct metric *metric, int64_t number, const char *text);

/* One source of a counter has reached `count`; *had is what it had reached before. */
void metrics_count(struct metric *metric, int64_t *had, int64_t count);

/* Returns false if it has no value yet. The entry may point to `room`. */
bool metrics_get(const struct metric *metric, struct perf_entry *entry,
                 char room[METRIC_TEXT_SIZE]);

/* Gets one thread's part of a counter. The id is 0 for a group of threads. */
typedef void metric_part_taker(void *context, const char *thread, int64_t id, int64_t count);
