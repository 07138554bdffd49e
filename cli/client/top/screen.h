/* `top` on a terminal: draws the table, and turns keys into changes of the top_state. */
#pragma once
#include "cli/client/top/table.h"
#include <termios.h>

struct screen {
    void *terminal;
    struct termios modes_before;
    size_t cursor, scrolled; /* The selected method's row, and the first row in sight. */
    char *chosen; /* The selected method, which the cursor follows; NULL until it moves. */
    bool is_paused, shows_threads;
};

/* Returns false unless standard input and output are a terminal that ncurses can drive. */
bool screen_open(struct screen *screen);
void screen_close(struct screen *screen);

void screen_draw(struct screen *screen, const struct top_table *table, const struct target *target);

enum key_action { KEY_ACTION_NONE, KEY_ACTION_REDRAW, KEY_ACTION_REBUILD, KEY_ACTION_QUIT };

/* Handles one pending key, without waiting. Returns what the caller must do next. */
enum key_action screen_take_key(struct screen *screen, const struct top_table *table,
                                struct top_state *state);
