/* pprof's gzipped profile.proto. It is written as many small Profile messages, which parse as
 * one. */
#include "cli/formats/export/pprof.h"

#include "cli/base/humanize.h"
#include "cli/base/progress.h"
#include "cli/formats/export/protobuf.h"
#include "cli/profile/latency.h"
#include <stdlib.h>

struct writer {
    struct gzip gzip;
    struct catalog catalog;
    struct folded_lines counts; /* The same lines in the unit `samples`. */
    struct rounding rounding;
    bool has_counts, has_weights;
};

static void put(struct gzip *gzip, const Pprof__Profile *fragment) {
    protobuf_append(&gzip->pending, &fragment->base);
    gzip_drain(gzip);
}

static void put_sample(struct writer *writer, const struct folded_line *line) {
    struct catalog *catalog = &writer->catalog;
    const struct profile *profile = catalog->lines->profile;
    const struct row *row = profile_rows(profile, NULL) + line->row;
    uint64_t count = folded_weigh(&writer->counts, row->amount);
    uint64_t values[] = {folded_round(&writer->counts, &writer->rounding, count),
                         row->amount.weight};
    Pprof__Sample sample = PPROF__SAMPLE__INIT;
    sample.locations = (uint32_t *)catalog_stack(catalog, line, &sample.n_locations);
    sample.values = values + !writer->has_counts;
    sample.n_values = writer->has_counts + writer->has_weights;

    struct label labels[MAX_LABELS];
    Pprof__Label messages[MAX_LABELS], *pointers[MAX_LABELS];
    sample.n_labels = catalog_labels(catalog, line, labels);
    uint64_t pid = profile_jvm_of(profile, row->key)->pid;
    if (profile->jvms.keys.count > 1 && pid)
        labels[sample.n_labels++] = (struct label){"process.pid", .number = pid};
    struct span_ids ids;
    if (catalog_ids(catalog, line, &ids)) {
        labels[sample.n_labels++] = (struct label){"trace_id", .text = ids.trace};
        labels[sample.n_labels++] = (struct label){"span_id", .text = ids.span};
    }
    for (size_t i = 0; i < sample.n_labels; i++) {
        pprof__label__init(pointers[i] = &messages[i]);
        messages[i].key = catalog_string(catalog, labels[i].key);
        messages[i].text = labels[i].text ? catalog_string(catalog, labels[i].text) : 0;
        messages[i].number = labels[i].number;
    }
    sample.labels = pointers;
    Pprof__Profile fragment = PPROF__PROFILE__INIT;
    fragment.samples = &(Pprof__Sample *){&sample};
    fragment.n_samples = 1;
    put(&writer->gzip, &fragment);
}

Pprof__ValueType pprof_value_type(struct catalog *catalog, struct value_type names) {
    Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;
    type.type = catalog_string(catalog, names.type);
    type.unit = catalog_string(catalog, names.unit);
    return type;
}

static Pprof__ValueType value_type(struct catalog *catalog, enum unit unit) {
    return pprof_value_type(catalog,
                            catalog_value_type(catalog->lines->profile->selection.view, unit));
}

static void put_head(struct writer *writer) {
    struct catalog *catalog = &writer->catalog;
    const struct profile *profile = catalog->lines->profile;
    Pprof__ValueType count = value_type(catalog, UNIT_SAMPLES),
                     weight = value_type(catalog, profile->selection.view->unit);
    struct range extent = profile_recorded(profile);
    Pprof__Profile fragment = PPROF__PROFILE__INIT;
    fragment.sample_types = (Pprof__ValueType *[]){writer->has_counts ? &count : &weight, &weight};
    fragment.n_sample_types = writer->has_counts + writer->has_weights;
    fragment.default_sample_type = catalog->lines->unit == UNIT_SAMPLES ? count.type : weight.type;
    fragment.start_nanos = (int64_t)extent.from;
    fragment.duration_nanos = (int64_t)(extent.to - extent.from);
    fragment.period_type = writer->has_weights ? &weight : &count;
    fragment.period =
        profile->own_events && writer->has_counts ? (int64_t)writer->counts.per_sample : 0;
    put(&writer->gzip, &fragment);
}

/* pprof prints each comment above its reports, except those that begin with '#'. */
static void put_timed_method(struct writer *writer, const struct latency *row, bool is_hidden) {
    char percentiles[128] = "", text[1024];
    if (latency_percentile(row, 50))
        snprintf(percentiles, sizeof percentiles, ", p50 %s, p90 %s, p99 %s",
                 humanize_time(latency_percentile(row, 50)).text,
                 humanize_time(latency_percentile(row, 90)).text,
                 humanize_time(latency_percentile(row, 99)).text);
    snprintf(text, sizeof text, "%sTimed %.700s: calls %s, total %s%s, max %s",
             is_hidden ? "#" : "", profile_method_name(writer->catalog.lines->profile, row->method),
             humanize_count(row->calls).text, humanize_time(row->nanos).text, percentiles,
             humanize_time(row->longest).text);
    Pprof__Profile fragment = PPROF__PROFILE__INIT;
    fragment.comments = &(int64_t){catalog_string(&writer->catalog, text)};
    fragment.n_comments = 1;
    put(&writer->gzip, &fragment);
}

/* Returns false when out of memory. */
static bool put_timed_methods(struct writer *writer) {
    enum { MOST_SHOWN = 10 };
    size_t count;
    struct latency *rows = latency_sort(writer->catalog.lines->profile, &count);
    if (!rows)
        return false;
    for (size_t i = 0; i < count && rows[i].calls; i++)
        put_timed_method(writer, &rows[i], i >= MOST_SHOWN);
    free(rows);
    return true;
}

void pprof_put_tables(struct gzip *gzip, const struct catalog *catalog) {
    size_t count;
    const struct location *locations = keyed_rows(&catalog->locations, &count);
    for (size_t i = 0; i < count; i++) {
        Pprof__Line line = PPROF__LINE__INIT;
        line.function = locations[i].function;
        line.number = locations[i].line;
        Pprof__Location location = PPROF__LOCATION__INIT;
        location.id = i + 1;
        location.lines = &(Pprof__Line *){&line};
        location.n_lines = 1;
        Pprof__Profile fragment = PPROF__PROFILE__INIT;
        fragment.locations = &(Pprof__Location *){&location};
        fragment.n_locations = 1;
        put(gzip, &fragment);
    }
    const struct function *functions = keyed_rows(&catalog->functions, &count);
    for (size_t i = 0; i < count; i++) {
        Pprof__Function function = PPROF__FUNCTION__INIT;
        function.id = i + 1;
        function.name = functions[i].name;
        function.file = functions[i].file;
        Pprof__Profile fragment = PPROF__PROFILE__INIT;
        fragment.functions = &(Pprof__Function *){&function};
        fragment.n_functions = 1;
        put(gzip, &fragment);
    }
    for (uint32_t i = 0; i < catalog->strings.count; i++) {
        Pprof__Profile fragment = PPROF__PROFILE__INIT;
        fragment.strings = &(char *){(char *)intern_get(&catalog->strings, i, NULL)};
        fragment.n_strings = 1;
        put(gzip, &fragment);
    }
}

bool pprof_write(FILE *out, const struct report *report, struct error *err) {
    const struct folded_lines *lines = report->lines;
    const struct profile *profile = lines->profile;
    const struct view *view = profile->selection.view;
    struct writer writer = {.has_weights = !profile->untimed && view->unit != UNIT_SAMPLES &&
                                           !(profile->imported.unweighed & view->activities)};
    writer.has_counts =
        lines->unit == UNIT_SAMPLES || !(profile->imported.uncounted & view->activities);
    folded_measure(&writer.counts, profile, view, UNIT_SAMPLES, UNIT_SAMPLES, err);
    gzip_open(&writer.gzip, out);
    catalog_begin(&writer.catalog, lines);
    put_head(&writer);
    for (size_t i = 0; i < lines->count && !catalog_failed(&writer.catalog); i++) {
        progress_step(i, lines->count);
        put_sample(&writer, &lines->all[i]);
    }
    bool fits = put_timed_methods(&writer) && !catalog_failed(&writer.catalog);
    if (fits)
        pprof_put_tables(&writer.gzip, &writer.catalog);
    catalog_free(&writer.catalog);
    return (gzip_close(&writer.gzip) && fits) || error_out_of_memory(err);
}
