#include "cli/client/top/screen.h"

#include "cli/attach/process_fs.h"
#include "cli/base/installation.h"
#include "cli/client/top/system.h"
#include "cli/client/top/timed.h"
#include "wrapper/wrapper.h"
#include <fcntl.h>
#include <locale.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

#include <curses.h>

enum { FEW_TIMED = 3 };
enum { HEAD_ROWS = 3, FEW_THREADS = 5, FEW_SITES = 5, FEW_CALLS = 3, ESCAPE = 27, DELETE = 127 };

/* Points the variable at a folder of a package, for a system that lacks such data. It goes by a
 * descriptor, which stays open, since a colon in the folder's path would split it. */
static bool use_bundled(const char *variable, const char *folder) {
    char path[PATH_MAX];
    int fd = installation_find(folder, path) ? open(path, O_PATH | O_CLOEXEC) : -1;
    return fd >= 0 && setenv(variable, process_fs_fd_path(fd).text, 1) == 0;
}

static bool locale_is_named_utf8(void) {
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *name = getenv(variables[i]);
        if (name && *name)
            return strcasestr(name, ".utf-8") || strcasestr(name, ".utf8");
    }
    return false;
}

bool screen_open(struct screen *screen) {
    const char *kind = getenv("TERM");
    *screen = (struct screen){0};
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO) || !kind || strcmp(kind, "dumb") == 0)
        return false;
    tcgetattr(STDIN_FILENO, &screen->modes_before);
    if (!setlocale(LC_CTYPE, "") && locale_is_named_utf8() &&
        use_bundled("LOCPATH", WRAPPER_BUNDLE "/locale"))
        setlocale(LC_CTYPE, "C.utf8");
    screen->terminal = newterm(NULL, stdout, stdin);
    if (!screen->terminal && use_bundled("TERMINFO", WRAPPER_BUNDLE "/terminfo"))
        screen->terminal = newterm(NULL, stdout, stdin);
    if (!screen->terminal)
        return false;
    cbreak();
    noecho();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    set_escdelay(50);
    curs_set(0);
    return true;
}

void screen_close(struct screen *screen) {
    endwin();
    /* endwin restores the terminal through standard output, which the watchdog may have
     * replaced. */
    tcsetattr(STDIN_FILENO, TCSANOW, &screen->modes_before);
    delscreen(screen->terminal);
    free(screen->chosen);
}

/* Cuts the text at the right edge, and puts '?' for what the locale cannot show. */
static void put_line(int row, attr_t style, const char *text) {
    mbstate_t state = {0};
    int column = 0;
    wmove(stdscr, row, 0);
    wattrset(stdscr, (int)style);
    for (size_t left = strlen(text), size; left > 0; text += size, left -= size) {
        wchar_t letter = 0;
        size = mbrtowc(&letter, text, left, &state);
        if (size > left) {
            size = 1;
            state = (mbstate_t){0};
        }
        letter = letter && wcwidth(letter) >= 0 ? letter : L'?';
        if (letter == L'?' && strncmp(text, ARROW, strlen(ARROW)) == 0) {
            letter = L'>';
            size = strlen(ARROW);
        }
        if ((column += wcwidth(letter)) > COLS)
            return;
        waddnwstr(stdscr, &letter, 1);
    }
    while (style != A_NORMAL && column++ < COLS)
        waddch(stdscr, ' ');
}

static size_t least(size_t a, size_t b) { return a < b ? a : b; }

/* The number of rows for the table of threads, including its heading and the gap above it. */
static int thread_rows(const struct screen *screen, const struct top_table *table) {
    int room = LINES - HEAD_ROWS - 2;
    int rows = screen->shows_threads        ? room - 1
               : room / 3 < FEW_THREADS + 2 ? room / 3
                                            : FEW_THREADS + 2;
    return rows < 3 ? 0 : (int)least((size_t)rows, table->thread_count + 2);
}

/* The same for the table of sites, with the gap below it. */
static int site_rows(const struct screen *screen, const struct top_table *table) {
    int rows = (LINES - HEAD_ROWS - 2) / 3;
    if (screen->shows_threads || top_state_callee(table->state) || rows < 3)
        return 0;
    return rows < FEW_SITES + 2 ? rows : FEW_SITES + 2;
}

/* The same for the table of timed calls, which gets what two rows of methods leave. */
static int timed_rows(const struct screen *screen, const struct top_table *table) {
    int room = LINES - HEAD_ROWS - 4 - thread_rows(screen, table) - site_rows(screen, table);
    if (!table->timed_count || top_state_callee(table->state) || room < 3)
        return 0;
    return (int)least((size_t)room, least(table->timed_count, FEW_TIMED) + 2);
}

/* The same for the table of system calls, which gets a part of what the methods could have. */
static int call_rows(const struct screen *screen, const struct top_table *table) {
    int sites = site_rows(screen, table);
    int rows =
        (LINES - HEAD_ROWS - 2 - thread_rows(screen, table) - sites - timed_rows(screen, table)) /
        2;
    if (!sites || !table->calls.count || rows < 3)
        return 0;
    return (int)least((size_t)rows, least(table->calls.count, FEW_CALLS) + 2);
}

static size_t method_rows(const struct screen *screen, const struct top_table *table) {
    int rows = LINES - HEAD_ROWS - 2 - thread_rows(screen, table) - site_rows(screen, table) -
               call_rows(screen, table) - timed_rows(screen, table);
    return rows > 1 ? (size_t)rows : 1;
}

static void place_cursor(struct screen *screen, const struct top_table *table) {
    for (size_t row = 0; screen->chosen && row < table->method_count; row++)
        if (strcmp(top_table_method_name(table, row), screen->chosen) == 0)
            screen->cursor = row;
    screen->cursor = table->method_count ? least(screen->cursor, table->method_count - 1) : 0;
    size_t rows = method_rows(screen, table);
    screen->scrolled = screen->cursor >= screen->scrolled + rows
                           ? screen->cursor - rows + 1
                           : least(screen->scrolled, screen->cursor);
}

void screen_draw(struct screen *screen, const struct top_table *table,
                 const struct target *target) {
    place_cursor(screen, table);
    werase(stdscr);
    put_line(0, A_BOLD, top_table_title(table, target).text);
    put_line(1, A_NORMAL, top_table_totals(table).text);
    struct top_line note = top_system_deadlock(table);
    note = *note.text ? note : top_system_cpu(table);
    note = *note.text ? note : top_system_pinning(table);
    note = *note.text ? note : top_table_idle(table);
    put_line(2, A_NORMAL, screen->is_paused ? "Paused" : note.text);
    size_t columns = (size_t)COLS;
    int sites = site_rows(screen, table);
    if (sites)
        put_line(HEAD_ROWS, A_BOLD | A_UNDERLINE, top_table_site_heading(table).text);
    for (int row = 0; row < sites - 2 && (size_t)row < table->sites.count; row++)
        put_line(HEAD_ROWS + 1 + row, A_NORMAL, top_table_site(table, (size_t)row, columns).text);
    int calls = call_rows(screen, table), timed = timed_rows(screen, table),
        methods = HEAD_ROWS + sites + calls + timed;
    if (timed)
        put_line(methods - timed, A_BOLD | A_UNDERLINE, top_timed_heading(table).text);
    for (int row = 0; row < timed - 2; row++)
        put_line(methods - timed + 1 + row, A_NORMAL,
                 top_timed_row(table, (size_t)row, columns).text);
    if (calls)
        put_line(HEAD_ROWS + sites, A_BOLD | A_UNDERLINE, top_system_call_heading().text);
    for (int row = 0; row < calls - 2; row++)
        put_line(HEAD_ROWS + sites + 1 + row, A_NORMAL,
                 top_system_call(table, (size_t)row, columns).text);
    put_line(methods, A_BOLD | A_UNDERLINE, top_table_method_heading(table, columns).text);
    size_t end = least(screen->scrolled + method_rows(screen, table), table->method_count);
    for (size_t row = screen->scrolled; row < end; row++)
        put_line(methods + 1 + (int)(row - screen->scrolled),
                 row == screen->cursor ? A_REVERSE : A_NORMAL,
                 top_table_method(table, row, columns).text);
    int rows = thread_rows(screen, table), top = LINES - rows;
    if (rows)
        put_line(top, A_BOLD | A_UNDERLINE, top_table_thread_heading(table).text);
    for (int row = 0; row < rows - 2; row++)
        put_line(top + 1 + row, A_NORMAL, top_table_thread(table, (size_t)row, columns).text);
    put_line(LINES - 1, A_REVERSE,
             "Enter callers  Esc back  s sort  v view  t threads  i idle  p pause  q quit");
    wrefresh(stdscr);
}

/* NULL leaves the cursor on the first row, whichever method that is. */
static void choose(struct screen *screen, const char *name) {
    free(screen->chosen);
    screen->chosen = name ? strdup(name) : NULL;
    screen->cursor = 0;
}

static enum key_action step(struct screen *screen, const struct top_table *table, ptrdiff_t rows) {
    ptrdiff_t row = (ptrdiff_t)screen->cursor + rows;
    if (table->method_count)
        choose(screen,
               row > 0 ? top_table_method_name(table, least((size_t)row, table->method_count - 1))
                       : NULL);
    return KEY_ACTION_REDRAW;
}

static enum key_action show_callers(struct screen *screen, const struct top_table *table,
                                    struct top_state *state) {
    if (screen->cursor >= table->method_count)
        return KEY_ACTION_REDRAW;
    const char *name = top_table_method_name(table, screen->cursor);
    buffer_append(&state->call_path, name, strlen(name) + 1);
    choose(screen, NULL);
    return KEY_ACTION_REBUILD;
}

static enum key_action go_back(struct screen *screen, struct top_state *state) {
    const char *callee = top_state_callee(state);
    if (!callee)
        return KEY_ACTION_REDRAW;
    choose(screen, callee);
    state->call_path.size -= strlen(callee) + 1;
    return KEY_ACTION_REBUILD;
}

static bool has_hung_up(void) {
    struct pollfd input = {STDIN_FILENO, POLLIN, 0};
    return poll(&input, 1, 0) > 0 && input.revents & ~POLLIN;
}

enum key_action screen_take_key(struct screen *screen, const struct top_table *table,
                                struct top_state *state) {
    ptrdiff_t page = (ptrdiff_t)method_rows(screen, table);
    switch (wgetch(stdscr)) {
    case ERR:
        return has_hung_up() ? KEY_ACTION_QUIT : KEY_ACTION_NONE;
    case 'q':
        return KEY_ACTION_QUIT;
    case KEY_UP:
    case 'k':
        return step(screen, table, -1);
    case KEY_DOWN:
    case 'j':
        return step(screen, table, 1);
    case KEY_PPAGE:
        return step(screen, table, -page);
    case KEY_NPAGE:
        return step(screen, table, page);
    case KEY_HOME:
        return step(screen, table, -(ptrdiff_t)screen->cursor);
    case '\n':
    case KEY_ENTER:
    case KEY_RIGHT:
        return show_callers(screen, table, state);
    case ESCAPE:
    case DELETE:
    case KEY_BACKSPACE:
    case KEY_LEFT:
        return go_back(screen, state);
    case 's':
        state->order = (state->order + 1) % ORDER_COUNT;
        choose(screen, NULL);
        return KEY_ACTION_REBUILD;
    case 'v':
        state->view = state->view[1].name ? state->view + 1 : views;
        return KEY_ACTION_REBUILD;
    case 't':
        screen->shows_threads = !screen->shows_threads;
        return KEY_ACTION_REDRAW;
    case 'i':
        state->shows_idle = !state->shows_idle;
        return KEY_ACTION_REBUILD;
    case 'p':
    case ' ':
        screen->is_paused = !screen->is_paused;
        return KEY_ACTION_REDRAW;
    default:
        return KEY_ACTION_REDRAW;
    }
}
