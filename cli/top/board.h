/* What `top` shows of a window, as lines of text. */
#pragma once
#include "cli/live/target.h"
#include "cli/report/tally.h"
#include "cli/top/window.h"

enum order { ORDER_SELF, ORDER_TOTAL, ORDER_NAME, ORDER_COUNT };

/* What the user has chosen to see. */
struct outlook {
    const struct view *view;
    enum order order;
    struct buffer trail; /* Names, each ended by a NUL: a method, its caller, and so on. With any,
                          * the methods shown are the callers of the last. */
};

struct board {
    const struct outlook *outlook;
    struct profile profile;
    struct lines lines;
    uint64_t span, called; /* The window's, and the weight of the stacks that hold the trail. */
    struct tally *methods, *threads;
    size_t method_count, thread_count;
};

/* Replaces what *board holds; that is all zeros at first. The outlook must outlive it. */
bool board_build(struct board *board, const struct window *window, const struct outlook *outlook,
                 struct error *err);
void board_free(struct board *board);

const char *board_method_name(const struct board *board, size_t row);

struct board_line {
    char text[512];
};

struct board_line board_title(const struct board *board, const struct target *target);
struct board_line board_totals(const struct board *board);
struct board_line board_method_heading(const struct board *board);
struct board_line board_method(const struct board *board, size_t row);
struct board_line board_thread_heading(void);
struct board_line board_thread(const struct board *board, size_t row);

/* The trail's last name, or NULL. */
const char *outlook_callee(const struct outlook *outlook);
