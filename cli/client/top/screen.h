/* `top` on a terminal: draws a board, and turns keys into changes of its outlook. */
#pragma once
#include "cli/client/top/table.h"
#include <termios.h>

struct screen {
    void *terminal;
    struct termios modes_before;
    size_t cursor, scrolled; /* Rows of the methods. */
    char *chosen;            /* The name under the cursor, which it follows once it has moved. */
    bool is_paused, shows_threads;
};

/* Returns false unless standard input and output are a terminal that ncurses can drive. */
bool screen_open(struct screen *screen);
void screen_close(struct screen *screen);

void screen_draw(struct screen *screen, const struct top_table *table, const struct target *target);

enum key_action { KEY_ACTION_NONE, KEY_ACTION_REDRAW, KEY_ACTION_REBUILD, KEY_ACTION_QUIT };

/* Takes one key, without waiting. */
enum key_action screen_take_key(struct screen *screen, const struct top_table *table,
                                struct top_state *state);
