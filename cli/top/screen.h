/* `top` on a terminal: draws a board, and turns keys into changes of its outlook. */
#pragma once
#include "cli/top/board.h"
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

void screen_draw(struct screen *screen, const struct board *board, const struct target *target);

enum effect { EFFECT_NO_KEY, EFFECT_ON_SCREEN, EFFECT_ON_OUTLOOK, EFFECT_QUIT };

/* Takes one key, without waiting. */
enum effect screen_take_key(struct screen *screen, const struct board *board,
                            struct outlook *outlook);
