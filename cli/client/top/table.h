/* What `top` shows of a window, as lines of text. */
#pragma once
#include "cli/client/target.h"
#include "cli/client/top/window.h"
#include "cli/profile/ranking.h"

enum order { ORDER_SELF, ORDER_TOTAL, ORDER_NAME, ORDER_COUNT };

/* What the user has chosen to see. */
struct top_state {
    const struct view *view;
    enum order order;
    struct buffer call_path; /* Names, each ended by a NUL: a method, its caller, and so on. With
                              * any, the methods shown are the callers of the last. */
};

struct top_table {
    const struct top_state *state;
    struct profile profile;
    struct folded_lines lines;
    uint64_t span, called; /* The window's, and the weight of the stacks that hold the trail. */
    struct ranked *methods, *threads;
    size_t method_count, thread_count;
};

/* Replaces what *board holds; that is all zeros at first. The outlook must outlive it. */
bool top_table_build(struct top_table *table, const struct window *window,
                     const struct top_state *state, struct error *err);
void top_table_free(struct top_table *table);

const char *top_table_method_name(const struct top_table *table, size_t row);

struct top_line {
    char text[512];
};

struct top_line top_table_title(const struct top_table *table, const struct target *target);
struct top_line top_table_totals(const struct top_table *table);
struct top_line top_table_method_heading(const struct top_table *table);
struct top_line top_table_method(const struct top_table *table, size_t row);
struct top_line top_table_thread_heading(const struct top_table *table);
struct top_line top_table_thread(const struct top_table *table, size_t row);

/* The trail's last name, or NULL. */
const char *top_state_callee(const struct top_state *state);
