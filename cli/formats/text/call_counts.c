#include "cli/formats/text/call_counts.h"

#include "cli/base/fit.h"
#include "cli/base/json.h"
#include "cli/profile/calls.h"
#include <stdlib.h>
#include <string.h>

static int by_counts(const void *left, const void *right, void *profile) {
    const struct call *a = left, *b = right;
    uint64_t first = saturating_add(a->entries, a->backedges),
             second = saturating_add(b->entries, b->backedges);
    return first != second ? (first < second) - (first > second)
                           : strcmp(profile_method_name(profile, a->method),
                                    profile_method_name(profile, b->method));
}

static bool has_counts(const struct call *call) { return call->entries || call->backedges; }

static void print_skipped(FILE *out, const char *prefix, const struct profile *profile,
                          const struct call *calls, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (calls[i].skipped)
            fprintf(out, "%s%s: %s\n", prefix, profile_method_name(profile, calls[i].method),
                    profile_name(profile, calls[i].skipped));
}

/* A skipped method has no row, so that no program mistakes its 0 for a count. */
static bool print_json(FILE *out, const struct profile *profile, const struct call *calls,
                       size_t count, const uint64_t *cpu, struct error *err) {
    json_object *rows = json_object_new_array();
    for (const struct call *call = calls; call < calls + count; call++) {
        if (call->skipped && !has_counts(call))
            continue;
        const char *name = profile_method_name(profile, call->method), *end = strrchr(name, '(');
        json_object *row = json_put_object(rows, NULL);
        json_object_object_add(
            row, "method",
            json_object_new_string_len(name, (int)(end ? end - name : (ptrdiff_t)strlen(name))));
        json_put_text(row, "signature", profile_name(profile, call->descriptor));
        json_object_object_add(row, "entries", json_object_new_uint64(call->entries));
        json_object_object_add(row, "backedges", json_object_new_uint64(call->backedges));
        if (cpu)
            json_object_object_add(row, "cpuNanos", json_object_new_uint64(cpu[call->method]));
        json_put_flag(row, "hot", call->is_hot);
    }
    print_skipped(stderr, "sampler: not counted: ", profile, calls, count);
    return json_print(out, rows, err);
}

static struct human_text per_call(const struct call *call) {
    struct human_text human = {"-"};
    uint64_t whole = call->entries ? call->backedges / call->entries : 0;
    if (whole >= 100)
        return humanize_count(whole);
    if (call->entries && call->backedges)
        snprintf(human.text, sizeof human.text, "%.1f",
                 (double)call->backedges / (double)call->entries);
    return human;
}

static void print_head(FILE *out, bool has_cpu) {
    fprintf(out, "%15s  %15s  %12s  %s     method\n", "entries", "back-edges", "loops/call",
            has_cpu ? "      CPU   CPU/call  " : "");
}

/* `width` is that for the name. */
static void print_row(FILE *out, const struct profile *profile, const struct call *call,
                      const uint64_t *cpu, size_t width) {
    uint64_t nanos = cpu ? cpu[call->method] : 0;
    fprintf(out, "%15s  %15s  %12s  ", humanize_count(call->entries).text,
            humanize_count(call->backedges).text, per_call(call).text);
    if (cpu)
        fprintf(out, "%9s  %9s  ", nanos ? humanize_time(nanos).text : "-",
                nanos && call->entries
                    ? humanize_time((nanos + call->entries / 2) / call->entries).text
                    : "-");
    fprintf(out, "%-3s  %s%s\n", call->is_hot ? "hot" : "",
            fit_java_name(profile_method_name(profile, call->method), width).text,
            has_counts(call) ? "" : ", which was running before it was counted");
}

static void print_text(FILE *out, const struct profile *profile, const struct call *calls,
                       size_t count, const uint64_t *cpu) {
    size_t idle = 0, skipped = 0;
    if (count)
        print_head(out, cpu != NULL);
    for (const struct call *call = calls; call < calls + count; call++) {
        if (has_counts(call) || (cpu && cpu[call->method] && !call->skipped))
            print_row(out, profile, call, cpu, FIT_MOST_COLUMNS);
        else
            idle += !call->skipped;
        skipped += call->skipped != 0;
    }
    if (idle)
        fprintf(out, "\n%s more %s not entered; --json lists all.\n", humanize_count(idle).text,
                idle == 1 ? "was" : "were");
    if (skipped)
        fputs("\nNot counted\n", out);
    print_skipped(out, "  ", profile, calls, count);
}

/* Returns a sorted copy of the calls, which the caller frees. NULL when out of memory. */
static struct call *sort(const struct profile *profile, size_t *count) {
    const struct call *unsorted = keyed_rows(&profile->calls.methods, count);
    struct call *calls = calloc(*count + 1, sizeof *calls);
    if (calls && *count) {
        memcpy(calls, unsorted, *count * sizeof *calls);
        qsort_r(calls, *count, sizeof *calls, by_counts, (void *)profile);
    }
    return calls;
}

bool call_counts_print(FILE *out, const struct profile *profile, const uint64_t *cpu, bool as_json,
                       struct error *err) {
    size_t count;
    struct call *calls = sort(profile, &count);
    if (!calls)
        return error_out_of_memory(err);
    bool done = !as_json || print_json(out, profile, calls, count, cpu, err);
    if (!as_json)
        print_text(out, profile, calls, count, cpu);
    free(calls);
    return done;
}

bool call_counts_write(const struct printer *printer) {
    enum { NAME_COLUMN = 53 };
    size_t count;
    struct call *calls = sort(printer->profile, &count);
    if (!calls)
        return false;
    while (count > 0 && !has_counts(&calls[count - 1]))
        count--;
    if (count) {
        printer_heading(printer, "Counted calls, of all threads");
        print_head(printer->out, false);
    }
    for (size_t i = 0; i < printer_shown(printer, count); i++)
        print_row(printer->out, printer->profile, &calls[i], NULL,
                  printer_room(printer, NAME_COLUMN));
    printer_rest(printer, count, "method");
    free(calls);
    return true;
}
