#include "cli/client/top/table.h"

#include "cli/base/humanize.h"
#include "cli/base/name.h"
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

const char *top_state_callee(const struct top_state *state) {
    const struct buffer *call_path = &state->call_path;
    if (call_path->size == 0)
        return NULL;
    const char *end = memrchr(call_path->data, 0, call_path->size - 1);
    return end ? end + 1 : (const char *)call_path->data;
}

/* Checks that the call path matches frames[leaf] and its callers. Returns the number of frames left
 * towards the root, or -1 if it does not match. */
static ptrdiff_t match_call_path(const struct top_table *table, const uint32_t *frames,
                                 ptrdiff_t leaf) {
    const struct buffer *call_path = &table->state->call_path;
    for (size_t at = 0, size; at < call_path->size; at += size + 1, leaf--)
        if (leaf < 0 || strcmp(profile_frame_name(&table->profile, frames[leaf], &size),
                               (const char *)call_path->data + at) != 0)
            return -1;
    return leaf + 1;
}

/* Each stack counts once, at its outermost match. Otherwise a recursive method would hide its first
 * caller. */
static bool sum_callers(struct top_table *table) {
    struct buffer stack = {0};
    for (size_t i = 0; i < table->lines.count && !stack.failed; i++) {
        const struct folded_line *line = &table->lines.all[i];
        struct stack_walk walk = profile_walk(&table->profile, line->stack);
        ptrdiff_t above = -1, depth = 0;
        stack.size = 0;
        for (uint32_t frame; above < 0 && stack_next(&walk, &frame); depth++) {
            buffer_append(&stack, &frame, sizeof frame);
            above = stack.failed ? 0 : match_call_path(table, (const uint32_t *)stack.data, depth);
        }
        if (above >= 0)
            table->called = saturating_add(table->called, line->weight);
        if (above > 0) {
            struct ranked *caller = &table->methods[((const uint32_t *)stack.data)[above - 1]];
            ranking_add(caller, line->weight);
            caller->total = caller->weight;
        }
    }
    bool fits = !stack.failed;
    buffer_free(&stack);
    return fits;
}

static int by_name(const void *left, const void *right, void *profile) {
    const struct ranked *a = left, *b = right;
    return strcmp(profile_frame_name(profile, a->number, NULL),
                  profile_frame_name(profile, b->number, NULL));
}

static bool rank_methods(struct top_table *table) {
    size_t count = table->profile.frames.keys.count;
    if (!(table->methods = ranking_new(count)))
        return false;
    if (!top_state_callee(table->state))
        ranking_add_frames(&table->lines, table->methods, 0);
    else if (!sum_callers(table))
        return false;
    table->method_count = ranking_sort_by_total(table->methods, count);
    if (table->state->order == ORDER_NAME) {
        qsort_r(table->methods, table->method_count, sizeof *table->methods, by_name,
                &table->profile);
    } else if (table->state->order == ORDER_SELF) {
        /* Methods with no self time come last, sorted by their totals. */
        size_t own = ranking_sort(table->methods, table->method_count);
        ranking_sort_by_total(table->methods + own, table->method_count - own);
    }
    return true;
}

static bool rank_threads(struct top_table *table) {
    size_t count, row_count;
    profile_threads(&table->profile, &count);
    const struct row *rows = profile_rows(&table->profile, &row_count);
    if (!(table->threads = ranking_new(count)))
        return false;
    for (size_t i = 0; i < row_count; i++)
        ranking_add(&table->threads[rows[i].key.thread],
                    folded_weigh(&table->lines, rows[i].amount));
    table->thread_count = ranking_sort(table->threads, count);
    return true;
}

bool top_table_build(struct top_table *table, const struct window *window,
                     const struct top_state *state, struct error *err) {
    top_table_free(table);
    *table = (struct top_table){
        .state = state, .profile.selection.view = state->view, .span = window->span};
    return window_read(window, &table->profile, err) &&
           folded_build(&table->lines, &table->profile, &(struct layout){0}, UNIT_NS, err) &&
           ((rank_methods(table) && rank_threads(table)) ||
            error_set(err, "out of memory; use a shorter --last"));
}

void top_table_free(struct top_table *table) {
    free(table->methods);
    free(table->threads);
    folded_free(&table->lines);
    profile_free(&table->profile);
}

const char *top_table_method_name(const struct top_table *table, size_t row) {
    return profile_frame_name(&table->profile, table->methods[row].number, NULL);
}

__attribute__((format(printf, 1, 2))) static struct top_line line_of(const char *format, ...) {
    struct top_line line;
    va_list args;
    va_start(args, format);
    vsnprintf(line.text, sizeof line.text, format, args);
    va_end(args);
    name_clean(line.text); /* Truncation may have split a UTF-8 character. */
    return line;
}

struct top_line top_table_title(const struct top_table *table, const struct target *target) {
    static const char *const orders[] = {"self", "total", "name"};
    return line_of("%d (%.60s)  view %s  sorted by %s", target->process.pid, target->name.text,
                   table->state->view->name, orders[table->state->order]);
}

/* The name of an interval option that the view needs and that was off; or NULL. */
static const char *lacking_option(const struct top_table *table) {
    for (int i = 0; i < INTERVAL_COUNT; i++)
        if (interval_specs[i].activities & table->state->view->activities & ~WITH(RUNNING) &&
            table->profile.intervals[i].was_off)
            return interval_specs[i].option;
    return NULL;
}

struct top_line top_table_totals(const struct top_table *table) {
    if (!table->span)
        return line_of("Waiting for the first samples");
    const char *off = lacking_option(table);
    struct top_line line = line_of("%s %s in the last %s", table->state->view->title,
                                   folded_humanize(&table->lines, table->lines.total).text,
                                   humanize_time(table->span).text);
    if (table->lines.unit == UNIT_NS)
        line = line_of("%s (%.2f threads)", line.text,
                       (double)table->lines.total / (double)table->span);
    if (off)
        line = line_of("%s; %s is off", line.text, off);
    if (profile_thread_filter(&table->profile))
        line = line_of("%s; only thread=%s", line.text, profile_thread_filter(&table->profile));
    uint64_t dropped = profile_dropped(&table->profile);
    return dropped ? line_of("%s; %s samples dropped", line.text, humanize_count(dropped).text)
                   : line;
}

struct top_line top_table_method_heading(const struct top_table *table) {
    const char *callee = top_state_callee(table->state);
    return callee ? line_of("%17s  %-6s  callers of %s", folded_measure_name(&table->lines), "kind",
                            callee)
                  : line_of("%17s  %17s  %-6s  %s", "self", "total", "kind", "method");
}

static struct top_line amount(const struct top_table *table, const struct ranked *row,
                              uint64_t weight, uint64_t whole) {
    return line_of("%9s %7s", weight ? folded_humanize(&table->lines, weight).text : "-",
                   ranking_share(row, weight, whole).text);
}

struct top_line top_table_method(const struct top_table *table, size_t row) {
    const struct ranked *method = &table->methods[row];
    const char *kind = kind_names[profile_frame_kind(&table->profile, method->number)];
    if (top_state_callee(table->state))
        return line_of("%s  %-6s  %s", amount(table, method, method->weight, table->called).text,
                       kind, top_table_method_name(table, row));
    return line_of("%s  %s  %-6s  %s",
                   amount(table, method, method->weight, table->lines.total).text,
                   amount(table, method, method->total, table->lines.total).text, kind,
                   top_table_method_name(table, row));
}

struct top_line top_table_thread_heading(const struct top_table *table) {
    return line_of("%17s  %s", folded_measure_name(&table->lines), "thread");
}

struct top_line top_table_thread(const struct top_table *table, size_t row) {
    const struct thread *thread =
        profile_threads(&table->profile, NULL) + table->threads[row].number;
    return line_of(
        "%s  %s tid=%" PRIu64,
        amount(table, &table->threads[row], table->threads[row].weight, table->lines.total).text,
        profile_name(&table->profile, thread->name), thread->id);
}
