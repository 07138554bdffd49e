#include "agent/counters/metrics.h"

#include "agent/model/context.h"
#include "common/ascii.h"
#include <pthread.h>
#include <stdio.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" ASCII_DIGITS "_-."

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct metric metrics[METRIC_LIMIT];
static atomic_uint total;

bool metrics_check_name(const char *name, struct error *err) {
    size_t length = strspn(name, NAME_LETTERS);
    if (length > 0 && length <= METRIC_NAME_LENGTH && !name[length] && *name != '.' &&
        name[length - 1] != '.' && !strstr(name, "..") && !perfdata_is_jvms(name) &&
        strncmp(name, "sampler.", strlen("sampler.")) != 0)
        return true;
    return error_set(
        err,
        "\"%.130s\": is no name for a counter; use up to %d letters, digits, _ and -, in "
        "parts joined by dots, and not java., sun., com.sun. or sampler. first",
        name, METRIC_NAME_LENGTH);
}

static bool check_compatible(const struct metric *metric, const struct metric_spec *spec, int owner,
                             struct error *err) {
    static const char *const kinds[] = {"constant", "counter", "variable", "gauge"};
    bool is_in_c = metric->owner == CONTEXT_OF_C;
    if (metric->spec.kind == spec->kind && metric->spec.unit == spec->unit &&
        (spec->kind == METRIC_COUNTER || metric->owner == METRIC_NO_OWNER ||
         is_in_c == (owner == CONTEXT_OF_C)))
        return true;
    return error_set(err, "\"%s\": is taken by a %s with the unit %s, in %s; choose another name",
                     spec->name, kinds[metric->spec.kind], perf_unit_names[metric->spec.unit],
                     is_in_c ? "C" : "Java");
}

struct metric *metrics_add(const struct metric_spec *spec, int owner, struct error *err) {
    pthread_mutex_lock(&lock);
    struct metric *metric = metrics;
    while (metric < metrics + total && strcmp(metric->spec.name, spec->name) != 0)
        metric++;
    bool is_valid = metric < metrics + METRIC_LIMIT ||
                    error_set(err, "\"%s\": is over the limit of %d counters; use fewer names",
                              spec->name, METRIC_LIMIT);
    if (is_valid && metric == metrics + total) {
        metric->spec = *spec;
        metric->index = total;
        metric->owner = owner;
        metric->has_value = spec->kind == METRIC_COUNTER;
        total++;
    } else if (is_valid && (is_valid = check_compatible(metric, spec, owner, err))) {
        /* A new owner may give a constant another value: a redeployed application has a new build
         * id, say. */
        metric->has_value &= spec->kind != METRIC_CONSTANT || metric->owner == owner;
        metric->owner = owner;
    }
    pthread_mutex_unlock(&lock);
    return is_valid ? metric : NULL;
}

void metrics_disown(struct metric *metric, int owner, int next_owner) {
    pthread_mutex_lock(&lock);
    if (atomic_compare_exchange_strong(&metric->owner, &owner, next_owner) &&
        next_owner != METRIC_NO_OWNER)
        metric->has_value &= metric->spec.kind != METRIC_CONSTANT;
    pthread_mutex_unlock(&lock);
}

unsigned metrics_total(void) { return total; }

struct metric *metrics_at(unsigned index) {
    return &metrics[index];
}

bool metrics_set(struct metric *metric, int64_t number, const char *text) {
    char truncated[METRIC_TEXT_SIZE];
    snprintf(truncated, sizeof truncated, "%s", text ? text : "");
    pthread_mutex_lock(&lock);
    bool is_allowed = !metric->has_value ||
                      (metric->is_text == (text != NULL) &&
                       (metric->spec.kind != METRIC_CONSTANT ||
                        (metric->number == number && strcmp(metric->text, truncated) == 0)));
    if (is_allowed) {
        metric->has_value = true;
        metric->is_text = text != NULL;
        metric->number = number;
        memcpy(metric->text, truncated, strlen(truncated) + 1);
    }
    pthread_mutex_unlock(&lock);
    return is_allowed;
}

void metrics_count(struct metric *metric, int64_t *last_count, int64_t count) {
    pthread_mutex_lock(&lock);
    uint64_t growth = (uint64_t)count - (uint64_t)*last_count;
    /* Growth is negative if a second reader, with a newer count, has overtaken this one. */
    if (growth <= INT64_MAX) {
        metric->number = (int64_t)((uint64_t)metric->number + growth);
        *last_count = count;
    }
    pthread_mutex_unlock(&lock);
}

bool metrics_get(const struct metric *metric, struct perf_entry *entry,
                 char text_copy[METRIC_TEXT_SIZE]) {
    static const enum perf_kind kinds[] = {PERF_CONSTANT, PERF_COUNTER, PERF_VARIABLE,
                                           PERF_VARIABLE};
    pthread_mutex_lock(&lock);
    bool has_value = metric->has_value;
    *entry = (struct perf_entry){
        metric->spec.name,
        metric->is_text ? memcpy(text_copy, metric->text, METRIC_TEXT_SIZE) : NULL, metric->number,
        kinds[metric->spec.kind], metric->is_text ? PERF_STRING : metric->spec.unit};
    pthread_mutex_unlock(&lock);
    return has_value;
}
