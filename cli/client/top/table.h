/* Computes what `top` shows for a window of samples, as lines of text. */
#pragma once
#include "cli/analysis/tables.h"
#include "cli/client/target.h"
#include "cli/client/top/window.h"
#include "cli/profile/latency.h"

enum order { ORDER_SELF, ORDER_TOTAL, ORDER_NAME, ORDER_COUNT };

/* What the user has chosen to see. */
struct top_state {
    const struct view *view;
    enum order order;
    const struct globs *application; /* From --app. */
    bool shows_idle;
    /* Method names, each ended by a NUL: a method, its caller, and so on. If there are any, the
     * table lists the callers of the last one. */
    struct buffer call_path;
};

struct top_table {
    const struct top_state *state;
    struct profile profile;
    struct folded_lines lines; /* Without the idle threads, unless they are shown. */
    bool *is_idle;             /* For each row of the profile that is left out. */
    uint64_t idle_weight;
    uint32_t *latest_thread; /* As in struct analysis. */
    /* Sites need lines, which would split the methods. So they have a profile of their own. */
    struct profile with_lines;
    struct analysis analysis;
    struct ranking sites, calls; /* `calls` are the system calls of blocked threads. */
    /* The window's time; the weight of the stacks that have the call path. */
    uint64_t span, called;
    struct ranked *methods, *threads;
    size_t method_count, thread_count;
    struct latency *timed; /* The timed methods, of which the first timed_count were called. */
    size_t timed_count;
    uint64_t most_calls;
};

/* Rebuilds *table, which must be all zeros the first time. *state must outlive the table. */
bool top_table_build(struct top_table *table, const struct window *window,
                     const struct top_state *state, struct error *err);
void top_table_free(struct top_table *table);

const char *top_table_method_name(const struct top_table *table, size_t row);

struct top_line {
    char text[512];
};

__attribute__((format(printf, 1, 2))) struct top_line top_line_of(const char *format, ...);

/* The width for a name after `start`. */
size_t top_line_room(struct top_line start, size_t columns);

struct top_line top_table_title(const struct top_table *table, const struct target *target);
struct top_line top_table_totals(const struct top_table *table);
struct top_line top_table_idle(const struct top_table *table);

/* Rows fit in `columns`. */
struct top_line top_table_site_heading(const struct top_table *table);
struct top_line top_table_site(const struct top_table *table, size_t row, size_t columns);
struct top_line top_table_method_heading(const struct top_table *table, size_t columns);
struct top_line top_table_method(const struct top_table *table, size_t row, size_t columns);
struct top_line top_table_thread_heading(const struct top_table *table);
struct top_line top_table_thread(const struct top_table *table, size_t row, size_t columns);

/* The last name in the call path, whose callers are listed; or NULL. */
const char *top_state_callee(const struct top_state *state);
