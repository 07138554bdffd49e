/* The C API's counters, variables, constants and gauges. Each of its opaque pointers points to a
 * struct metric. */
#include "agent/api/first_copy.h"
#include "agent/api/last_error.h"
#include "agent/counters/gauges.h"
#include "agent/counters/native_counters.h"
#include "agent/model/context.h"
#include "include/sampler.h"
#include <stdio.h>
#include <string.h>

static struct metric *add(const char *name, enum metric_kind kind, sampler_unit unit) {
    struct metric_spec spec = {.kind = kind, .unit = (enum perf_unit)unit};
    struct error err;
    struct metric *metric = NULL;
    snprintf(spec.name, sizeof spec.name, "%s", name ? name : "");
    if (spec.unit < PERF_NONE || spec.unit >= PERF_UNIT_END || spec.unit == PERF_STRING)
        error_set(&err, "%s: has the unit %d, which is none; use a sampler_unit", spec.name, unit);
    else if (metrics_check_name(name ? name : "", &err))
        metric = metrics_add(&spec, CONTEXT_OF_C, &err);
    if (!metric)
        last_error_set(SAMPLER_BAD_ARGUMENT, &err);
    return metric;
}

static int refuse(const struct metric *metric, const char *cause) {
    struct error err;
    error_set(&err, "%s: %s", metric ? metric->spec.name : "NULL", cause);
    return last_error_set(SAMPLER_BAD_ARGUMENT, &err);
}

sampler_counter *sampler_counter_of(const char *name, sampler_unit unit) {
    FORWARD(counter_of(name, unit));
    struct metric *metric = add(name, METRIC_COUNTER, unit);
    if (metric && !native_counters_begin()) {
        refuse(metric, "there is no memory for it; free some");
        return NULL;
    }
    return (sampler_counter *)metric;
}

void sampler_counter_add(sampler_counter *counter, uint64_t amount) {
    if (first_copy.is_another) {
        first_copy.counter_add(counter, amount);
        return;
    }
    if (counter)
        native_counters_add((struct metric *)counter, amount);
}

uint64_t sampler_counter_sum(const sampler_counter *counter) {
    FORWARD(counter_sum(counter));
    return counter ? native_counters_sum((const struct metric *)counter) : 0;
}

sampler_variable *sampler_variable_of(const char *name, sampler_unit unit) {
    FORWARD(variable_of(name, unit));
    return (sampler_variable *)add(name, METRIC_VARIABLE, unit);
}

static int set(struct metric *metric, int64_t number, const char *text) {
    if (!metric)
        return refuse(NULL, "is no variable; check what sampler_variable_of returned");
    if (metrics_set(metric, number, text))
        return SAMPLER_OK;
    return refuse(metric, metric->spec.kind == METRIC_CONSTANT
                              ? "is taken by a constant with another value; use a variable"
                          : text ? "holds a number; use another variable"
                                 : "holds text; use another variable");
}

int sampler_variable_set(sampler_variable *variable, int64_t value) {
    FORWARD(variable_set(variable, value));
    return set((struct metric *)variable, value, NULL);
}

int sampler_variable_set_text(sampler_variable *variable, const char *text) {
    FORWARD(variable_set_text(variable, text));
    return set((struct metric *)variable, 0, text ? text : "");
}

int sampler_constant(const char *name, sampler_unit unit, int64_t value) {
    FORWARD(constant(name, unit, value));
    struct metric *metric = add(name, METRIC_CONSTANT, unit);
    return metric ? set(metric, value, NULL) : SAMPLER_BAD_ARGUMENT;
}

int sampler_constant_text(const char *name, const char *text) {
    FORWARD(constant_text(name, text));
    struct metric *metric = add(name, METRIC_CONSTANT, SAMPLER_UNIT_NONE);
    return metric ? set(metric, 0, text ? text : "") : SAMPLER_BAD_ARGUMENT;
}

static sampler_gauge *open_gauge(const char *name, sampler_unit unit, struct gauge_source source) {
    if (!source.read && !source.data) {
        refuse(NULL, "is nothing to read a gauge from; give a function or an address");
        return NULL;
    }
    struct metric *metric = add(name, METRIC_GAUGE, unit);
    if (!metric || gauges_open(metric, source))
        return (sampler_gauge *)metric;
    refuse(metric, "is taken by a gauge; close that one first");
    return NULL;
}

sampler_gauge *sampler_gauge_of(const char *name, sampler_unit unit, int64_t (*read)(void *data),
                                void *data) {
    FORWARD(gauge_of(name, unit, read, data));
    return open_gauge(name, unit, (struct gauge_source){read, read ? data : NULL});
}

sampler_gauge *sampler_gauge_at(const char *name, sampler_unit unit,
                                const volatile int64_t *address) {
    FORWARD(gauge_at(name, unit, address));
    return open_gauge(name, unit, (struct gauge_source){NULL, (void *)address});
}

void sampler_gauge_close(sampler_gauge *gauge) {
    if (first_copy.is_another) {
        first_copy.gauge_close(gauge);
        return;
    }
    if (gauge)
        gauges_close((struct metric *)gauge);
}
