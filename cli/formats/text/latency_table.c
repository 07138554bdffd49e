#include "cli/formats/text/latency_table.h"

#include "cli/base/fit.h"
#include "cli/formats/diagnosis.h"
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *key;
    unsigned percent;
} percentiles[] = {{"p50Nanos", 50}, {"p90Nanos", 90}, {"p99Nanos", 99}};

enum { PERCENTILES = sizeof percentiles / sizeof *percentiles, NAME_WIDTH = 60 };

static int count_width(uint64_t most_calls) {
    size_t width = strlen(humanize_count(most_calls).text);
    return (int)(width > strlen("calls") ? width : strlen("calls"));
}

struct label latency_table_heading(uint64_t most_calls) {
    return label_format("  %*s%9s%9s%9s%9s%9s%8s  ", count_width(most_calls), "calls", "total",
                        "p50", "p90", "p99", "max", "thrown");
}

static struct human_text time_or_dash(uint64_t nanos) {
    return nanos ? humanize_time(nanos) : (struct human_text){"-"};
}

struct label latency_table_figures(const struct latency *latency, uint64_t most_calls) {
    enum { MOST_SHOWN_AS_COUNT = 99999 };
    struct label text =
        label_format("  %*s%9s", count_width(most_calls), humanize_count(latency->calls).text,
                     time_or_dash(latency->nanos).text);
    for (int i = 0; i < PERCENTILES; i++)
        text = label_format("%s%9s", text.text,
                            time_or_dash(latency_percentile(latency, percentiles[i].percent)).text);
    struct human_text thrown = latency->thrown > MOST_SHOWN_AS_COUNT
                                   ? humanize_share(latency->thrown, latency->calls)
                                   : humanize_count(latency->thrown);
    return label_format("%s%9s%8s  ", text.text, time_or_dash(latency->longest).text, thrown.text);
}

/* Returns, by method number, whether some sample has the method. The caller frees it. */
static bool *find_sampled(const struct profile *profile) {
    size_t count;
    const struct frame *frames = profile_frames(profile, &count);
    bool *is_sampled = calloc(profile->methods.keys.count + 1, sizeof *is_sampled);
    for (size_t i = 0; is_sampled && i < count; i++)
        is_sampled[frames[i].method] = true;
    return is_sampled;
}

/* What the figures of a method leave out; or nothing. */
static struct label remark(const struct profile *profile, const struct latency *latency,
                           const bool *is_sampled) {
    if (latency->skipped)
        return label_format("not timed%s: %s", latency->calls ? " throughout" : "",
                            profile_name(profile, latency->skipped));
    if (latency->calls && !latency_percentile(latency, 50))
        return label_format("no percentiles, as the agent was short of memory; raise the option "
                            "memory, or time fewer methods");
    bool is_constructor = strstr(profile_method_name(profile, latency->method), ".<init>");
    if (latency->unfinished)
        return label_format("%s call%s had not ended%s", humanize_count(latency->unfinished).text,
                            plural(latency->unfinished),
                            is_constructor ? ", or failed before super() returned" : "");
    return label_format("%s", !latency->calls && is_sampled[latency->method]
                                  ? "seen only in calls that began before it was timed"
                                  : "");
}

/* If a name does not fit beside the figures even without its package, each gets a line. */
static void write_rows(const struct printer *printer, const struct profile *profile,
                       const struct latency *rows, size_t count) {
    size_t shown = printer_shown(printer, count), widest = 0;
    uint64_t most_calls = 0;
    for (const struct latency *row = rows; row < rows + shown; row++) {
        size_t width = strlen(label_of_method(profile, row->method).text);
        widest = width > widest ? width : widest;
        most_calls = row->calls > most_calls ? row->calls : most_calls;
    }
    struct label heading = latency_table_heading(most_calls);
    int used = (int)strlen(heading.text);
    bool is_beside = (size_t)used + widest <= printer->columns;
    fprintf(printer->out, "%.*s%s\n", used - 2, heading.text, is_beside ? "  method" : "");
    for (const struct latency *row = rows; row < rows + shown; row++) {
        struct label figures = latency_table_figures(row, most_calls);
        struct fitted name = fit_java_name(profile_method_name(profile, row->method),
                                           printer->columns - (is_beside ? (size_t)used : 2));
        if (is_beside)
            fprintf(printer->out, "%s%s\n", figures.text, name.text);
        else
            fprintf(printer->out, "  %s\n%.*s\n", name.text, used - 2, figures.text);
    }
    printer_rest(printer, count, "method");
}

static void write_note(const struct printer *printer, struct label text) {
    fputs("  ", printer->out);
    fit_wrap(printer->out, 2, text.text);
}

enum { RANK_LEFT_OUT, RANK_TIMED, RANK_NO_BYTECODE, RANKS };

/* The order of remarks, so that --top hides those first that no option can mend. */
static int rank_of(const struct profile *profile, const struct latency *row) {
    const char *why = profile_name(profile, row->skipped);
    return !row->skipped                                          ? RANK_TIMED
           : strstr(why, "is native") || strstr(why, "intrinsic") ? RANK_NO_BYTECODE
                                                                  : RANK_LEFT_OUT;
}

static void write_remarks(const struct printer *printer, const struct profile *profile,
                          const struct latency *rows, size_t count, const bool *is_sampled) {
    size_t remarks = 0, uncalled = 0, most = printer_shown(printer, count);
    for (int rank = 0; rank < RANKS; rank++) {
        for (const struct latency *row = rows; row < rows + count; row++) {
            if (rank_of(profile, row) != rank)
                continue;
            struct label text = remark(profile, row, is_sampled);
            uncalled += !*text.text && !row->calls;
            if (*text.text && remarks++ < most)
                write_note(
                    printer,
                    label_format(
                        "%s: %s",
                        fit_java_name(profile_method_name(profile, row->method), NAME_WIDTH).text,
                        text.text));
        }
    }
    if (remarks > most)
        write_note(printer, label_format("%s more such remarks; --json has all",
                                         humanize_count(remarks - most).text));
    if (uncalled)
        write_note(printer,
                   label_format("%s matching method%s not called", humanize_count(uncalled).text,
                                uncalled == 1 ? " was" : "s were"));
}

bool latency_table_write(const struct printer *printer) {
    const struct profile *profile = printer->report->diagnosis->analysis.profile;
    size_t count, called = 0;
    struct latency *rows = latency_sort(profile, &count);
    bool *is_sampled = find_sampled(profile), fits = rows && is_sampled;
    if (fits && (count || profile->latency.pattern)) {
        while (called < count && rows[called].nanos)
            called++;
        printer_heading(printer, "Timed calls, of all threads");
        if (called)
            write_rows(printer, profile, rows, called);
        write_remarks(printer, profile, rows, count, is_sampled);
        if (!count)
            write_note(printer,
                       label_format("latency=%.200s matched no method that was called; write it as "
                                    "com.shop.Cart.add, com.shop.Cart or com.shop.*",
                                    profile_name(profile, profile->latency.pattern)));
    }
    free(rows);
    free(is_sampled);
    return fits;
}

static void put_figures(json_object *entry, const struct latency *row) {
    json_object_object_add(entry, "calls", json_object_new_uint64(row->calls));
    json_object_object_add(entry, "thrown", json_object_new_uint64(row->thrown));
    json_object_object_add(entry, "unfinished", json_object_new_uint64(row->unfinished));
    json_object_object_add(entry, "totalNanos", json_object_new_uint64(row->nanos));
    for (int i = 0; i < PERCENTILES && latency_percentile(row, 50); i++)
        json_put_number(entry, percentiles[i].key,
                        (int64_t)latency_percentile(row, percentiles[i].percent));
    if (row->calls)
        json_object_object_add(entry, "maxNanos", json_object_new_uint64(row->longest));
    size_t count;
    const struct histogram_bin *bins = histogram_bins(&row->histogram, &count);
    json_object *histogram = json_put_array(entry, "histogram");
    for (size_t i = 0; i < count; i++) {
        json_object *pair = json_put_array(histogram, NULL);
        json_object_array_add(pair, json_object_new_uint64(histogram_middle(bins[i].bucket)));
        json_object_array_add(pair, json_object_new_uint64(bins[i].count));
    }
}

/* A method that was never timed has no figures, so that no program mistakes its 0 for a count. */
bool latency_table_put_json(json_object *list, const struct profile *profile) {
    size_t count;
    struct latency *rows = latency_sort(profile, &count);
    bool *is_sampled = find_sampled(profile), fits = rows && is_sampled;
    for (size_t i = 0; fits && i < count; i++) {
        json_object *entry = json_put_object(list, NULL);
        json_put_text(entry, "method", profile_method_name(profile, rows[i].method));
        if (!rows[i].skipped || rows[i].calls)
            put_figures(entry, &rows[i]);
        struct label text = remark(profile, &rows[i], is_sampled);
        if (*text.text)
            json_put_text(entry, "remark", text.text);
    }
    free(rows);
    free(is_sampled);
    return fits;
}
