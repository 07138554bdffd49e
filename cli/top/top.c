#include "cli/top/top.h"

#include "cli/clock.h"
#include "cli/live/join.h"
#include "cli/stall.h"
#include "cli/top/screen.h"
#include <unistd.h>

#define USUAL_WINDOW (10 * SECOND)
/* A little under the second of the usual flush, so that each of those is shown. */
#define SHORTEST_UPDATE (800 * MILLISECOND)

struct top {
    const struct request *request;
    struct settings settings;
    struct feed feed;
    struct window window;
    struct outlook outlook;
    struct board board;
    int64_t updated;
};

static bool is_due(struct top *top) {
    if (!top->feed.is_whole && clock_now() - top->updated < SHORTEST_UPDATE)
        return false;
    top->updated = clock_now();
    return true;
}

static bool rebuild(struct top *top, struct error *err) {
    return board_build(&top->board, &top->window, &top->outlook, err);
}

static void print_board(const struct board *board, const struct target *target, size_t most) {
    printf("%s\n%s\n", board_title(board, target).text, board_totals(board).text);
    puts(board_method_heading(board).text);
    for (size_t row = 0; row < board->method_count && row < most; row++)
        puts(board_method(board, row).text);
    puts(board_thread_heading().text);
    for (size_t row = 0; row < board->thread_count && row < most; row++)
        puts(board_thread(board, row).text);
    putchar('\n');
}

static bool show_plainly(struct top *top, const struct target *target, struct error *err) {
    for (enum feed_event event; (event = feed_next(&top->feed, -1)) != FEED_END;) {
        if (event != FEED_CHUNK)
            continue;
        window_add(&top->window, &top->feed);
        if (!is_due(top))
            continue;
        if (!rebuild(top, err))
            return false;
        print_board(&top->board, target, top->request->top);
        if (fflush(stdout) != 0)
            return error_set(err, "standard output: cannot write; send it elsewhere");
    }
    return true;
}

/* While paused, chunks are dropped, so that the user can sort and explore what is on the screen. */
static bool show_on_screen(struct top *top, struct screen *screen, const struct target *target,
                           struct error *err) {
    bool fits = rebuild(top, err), was_paused = false;
    for (enum feed_event event = FEED_PAUSE; fits && event != FEED_END;
         event = feed_next(&top->feed, STDIN_FILENO)) {
        if (event == FEED_CHUNK && !screen->is_paused) {
            if (was_paused)
                window_clear(&top->window);
            window_add(&top->window, &top->feed);
            fits = !is_due(top) || rebuild(top, err);
        }
        was_paused = event == FEED_CHUNK ? screen->is_paused : was_paused;
        for (enum effect effect = EFFECT_ON_SCREEN; fits && effect != EFFECT_NO_KEY;) {
            screen_draw(screen, &top->board, target);
            effect = screen_take_key(screen, &top->board, &top->outlook);
            if (effect == EFFECT_QUIT) {
                feed_ask_to_end(&top->feed);
                return true;
            }
            fits = effect != EFFECT_ON_OUTLOOK || rebuild(top, err);
        }
    }
    return fits;
}

static bool show(struct target *target, void *context, struct error *err) {
    struct top *top = context;
    struct screen screen;
    if (!join_recording(target, &top->settings, &top->feed, FEED_ENDS_AT_ONCE, err))
        return false;
    stall_watch(STDOUT_FILENO);
    bool done;
    if (screen_open(&screen)) {
        done = show_on_screen(top, &screen, target, err);
        screen_close(&screen);
    } else {
        done = show_plainly(top, target, err);
    }
    int64_t duration = top->settings.options.duration;
    if (done && !top->feed.asked_to_end && !(duration && clock_now() - top->feed.began >= duration))
        fputs("sampler: the recording, or the JVM, has ended\n", stderr);
    /* Whoever types the next command expects our recording to be over. */
    feed_ask_to_end(&top->feed);
    while (feed_next(&top->feed, -1) != FEED_END)
        continue;
    target_warn(target);
    stall_unwatch();
    return done;
}

enum status top_run(const struct request *request, struct error *err) {
    struct top top = {.request = request,
                      .window.length = (uint64_t)(request->last ? request->last : USUAL_WINDOW),
                      .outlook.view = request->selection.view};
    if (!settings_parse_for_tool(&top.settings, request, 1, err))
        return STATUS_BAD_USAGE;
    if (!feed_open(&top.feed, err))
        return STATUS_FAILED;
    enum status status = target_run(request->operands[0], show, &top, err);
    feed_close(&top.feed);
    board_free(&top.board);
    window_free(&top.window);
    buffer_free(&top.outlook.trail);
    return status;
}
