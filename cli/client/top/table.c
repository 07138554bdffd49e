#include "cli/client/top/table.h"

#include "cli/analysis/io_ranking.h"
#include "cli/base/humanize.h"
#include "cli/base/name.h"
#include "cli/client/top/timed.h"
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
        if (!table->is_idle[i])
            ranking_add(&table->threads[table->latest_thread[rows[i].key.thread]],
                        folded_weigh(&table->lines, rows[i].amount));
    table->thread_count = ranking_sort(table->threads, count);
    return true;
}

static bool analyse(struct top_table *table) {
    struct analysis analysis;
    struct amount idle = {0};
    if (analysis_build(&analysis, &table->profile, table->state->application))
        table->is_idle = analysis_mark_idle(&analysis, table->state->shows_idle, &idle);
    table->idle_weight = idle.weight;
    table->latest_thread = analysis.latest_thread;
    analysis.latest_thread = NULL;
    analysis_free(&analysis);
    return table->is_idle != NULL;
}

static bool rank_sites(struct top_table *table) {
    const struct top_state *state = table->state;
    if (analysis_build(&table->analysis, &table->with_lines, state->application))
        table->sites = site_ranking_build(
            &(struct ranking_request){&table->analysis, &table->lines, ~0U, state->shows_idle});
    if (table->sites.rows)
        table->calls = io_ranking_build(&table->analysis, ~0U, state->shows_idle);
    return table->calls.rows != NULL;
}

static bool out_of_memory(struct error *err) {
    return error_set(err, "out of memory; use a shorter --last");
}

bool top_table_build(struct top_table *table, const struct window *window,
                     const struct top_state *state, struct error *err) {
    top_table_free(table);
    *table = (struct top_table){
        .state = state, .profile.selection.view = state->view, .span = window->span};
    table->with_lines = table->profile;
    table->with_lines.detail.java_lines = true;
    table->profile.keeps |= KEEP_LATENCY;
    return window_read(window, &table->profile, err) &&
           window_read(window, &table->with_lines, err) && (analyse(table) || out_of_memory(err)) &&
           folded_build(&table->lines, &table->profile,
                        &(struct layout){.is_left_out = table->is_idle}, UNIT_NS, err) &&
           ((rank_sites(table) && rank_methods(table) && rank_threads(table) &&
             top_timed_rank(table)) ||
            out_of_memory(err));
}

void top_table_free(struct top_table *table) {
    free(table->methods);
    free(table->threads);
    free(table->timed);
    free(table->is_idle);
    free(table->latest_thread);
    free(table->sites.rows);
    free(table->calls.rows);
    analysis_free(&table->analysis);
    profile_free(&table->with_lines);
    folded_free(&table->lines);
    profile_free(&table->profile);
}

const char *top_table_method_name(const struct top_table *table, size_t row) {
    return profile_frame_name(&table->profile, table->methods[row].number, NULL);
}

struct top_line top_line_of(const char *format, ...) {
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
    return top_line_of("%d (%s)  view %s  sorted by %s", target->process.pid,
                       fit_java_name(target->name.text, FIT_COLUMNS / 2).text,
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
        return top_line_of("Waiting for the first samples");
    const char *off = lacking_option(table);
    struct top_line line = top_line_of("%s %s in the last %s", table->state->view->title,
                                       folded_humanize(&table->lines, table->lines.total).text,
                                       humanize_time(table->span).text);
    if (table->lines.unit == UNIT_NS)
        line = top_line_of("%s (%.2f threads)", line.text,
                           (double)table->lines.total / (double)table->span);
    uint64_t stopped = table->profile.pause_sums.all_safepoints.nanos;
    if (stopped && stopped >= table->span / 100)
        line = top_line_of("%s; %s at safepoints", line.text, humanize_time(stopped).text);
    if (off)
        line = top_line_of("%s; %s is off", line.text, off);
    if (profile_thread_filter(&table->profile))
        line = top_line_of("%s; only thread=%s", line.text, profile_thread_filter(&table->profile));
    uint64_t dropped = profile_dropped(&table->profile);
    return dropped ? top_line_of("%s; %s samples dropped", line.text, humanize_count(dropped).text)
                   : line;
}

struct top_line top_table_idle(const struct top_table *table) {
    if (!table->idle_weight)
        return top_line_of(
            "%s", table->state->shows_idle ? "Threads that wait for work are ranked too" : "");
    return top_line_of("Idle %s more, in threads that waited for work",
                       folded_humanize(&table->lines, table->idle_weight).text);
}

size_t top_line_room(struct top_line start, size_t columns) {
    enum { MOST = sizeof start.text - FIT_COLUMNS };
    size_t room = fit_room(columns, strlen(start.text));
    return room < MOST ? room : MOST;
}

static struct top_line amount(const struct top_table *table, const struct ranked *row,
                              uint64_t weight, uint64_t whole) {
    return top_line_of("%9s %7s  ", weight ? folded_humanize(&table->lines, weight).text : "-",
                       ranking_share(row, weight, whole).text);
}

struct top_line top_table_site_heading(const struct top_table *table) {
    return top_line_of("%17s  %s", folded_measure_name(&table->lines), "site");
}

struct top_line top_table_site(const struct top_table *table, size_t row, size_t columns) {
    const struct ranked *site = &table->sites.rows[row];
    struct top_line start = amount(table, site, site->weight, table->sites.total);
    return top_line_of(
        "%s%s", start.text,
        site_fit(&table->analysis, site->number, top_line_room(start, columns)).text);
}

struct top_line top_table_method_heading(const struct top_table *table, size_t columns) {
    const char *callee = top_state_callee(table->state);
    if (!callee)
        return top_line_of("%17s  %17s  %s", "self", "total", "method");
    struct top_line start = top_line_of("%17s  callers of ", folded_measure_name(&table->lines));
    return top_line_of("%s%s", start.text,
                       fit_java_name(callee, top_line_room(start, columns)).text);
}

struct top_line top_table_method(const struct top_table *table, size_t row, size_t columns) {
    const struct ranked *method = &table->methods[row];
    struct top_line start =
        top_state_callee(table->state)
            ? amount(table, method, method->weight, table->called)
            : top_line_of("%s%s", amount(table, method, method->weight, table->lines.total).text,
                          amount(table, method, method->total, table->lines.total).text);
    return top_line_of(
        "%s%s", start.text,
        frame_fit(&table->profile, method->number, top_line_room(start, columns)).text);
}

struct top_line top_table_thread_heading(const struct top_table *table) {
    return top_line_of("%17s  %s", folded_measure_name(&table->lines), "thread");
}

struct top_line top_table_thread(const struct top_table *table, size_t row, size_t columns) {
    const struct ranked *ranked = &table->threads[row];
    const struct thread *thread = profile_threads(&table->profile, NULL) + ranked->number;
    struct top_line start = amount(table, ranked, ranked->weight, table->lines.total);
    const char *text = profile_name(&table->profile, thread->name);
    struct top_line name = thread->id ? top_line_of("%.400s tid=%" PRIu64, text, thread->id)
                                      : top_line_of("%.400s", text);
    return top_line_of("%s%s", start.text, fit_text(name.text, top_line_room(start, columns)).text);
}
