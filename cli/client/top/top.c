#include "cli/client/top/top.h"

#include "cli/base/clock.h"
#include "cli/base/write_watchdog.h"
#include "cli/client/subscription.h"
#include "cli/client/top/screen.h"
#include "cli/client/top/system.h"
#include "cli/client/top/timed.h"
#include <unistd.h>

/* A little under the default flush period of 1 s, so that every flush causes an update. */
#define SHORTEST_UPDATE (800 * MILLISECOND)

struct top {
    const struct top_settings *settings;
    struct chunk_stream stream;
    struct window window;
    struct top_state state;
    struct top_table table;
    int64_t updated;
};

static bool is_due(struct top *top) {
    if (!top->stream.is_complete && clock_now() - top->updated < SHORTEST_UPDATE)
        return false;
    top->updated = clock_now();
    return true;
}

static bool rebuild(struct top *top, struct error *err) {
    return top_table_build(&top->table, &top->window, &top->state, err);
}

static void print_table(const struct top_table *table, const struct target *target, size_t most) {
    size_t columns = fit_columns(stdout);
    puts(top_table_title(table, target).text);
    fit_wrap(stdout, 0, top_table_totals(table).text);
    if (*top_system_deadlock(table).text)
        fit_wrap(stdout, 0, top_system_deadlock(table).text);
    if (table->idle_weight)
        puts(top_table_idle(table).text);
    if (*top_system_cpu(table).text)
        fit_wrap(stdout, 0, top_system_cpu(table).text);
    struct top_line pinning = top_system_pinning(table);
    if (*pinning.text)
        fit_wrap(stdout, 0, pinning.text);
    if (table->timed_count)
        puts(top_timed_heading(table).text);
    for (size_t row = 0; row < table->timed_count && row < most; row++)
        puts(top_timed_row(table, row, columns).text);
    puts(top_table_site_heading(table).text);
    for (size_t row = 0; row < table->sites.count && row < most; row++)
        puts(top_table_site(table, row, columns).text);
    if (table->calls.count)
        puts(top_system_call_heading().text);
    for (size_t row = 0; row < table->calls.count && row < most; row++)
        puts(top_system_call(table, row, columns).text);
    puts(top_table_method_heading(table, columns).text);
    for (size_t row = 0; row < table->method_count && row < most; row++)
        puts(top_table_method(table, row, columns).text);
    puts(top_table_thread_heading(table).text);
    for (size_t row = 0; row < table->thread_count && row < most; row++)
        puts(top_table_thread(table, row, columns).text);
    putchar('\n');
}

static bool show_plainly(struct top *top, const struct target *target, struct error *err) {
    for (enum stream_event event; (event = chunk_stream_next(&top->stream, -1)) != STREAM_END;) {
        if (event != STREAM_CHUNK)
            continue;
        window_add(&top->window, &top->stream);
        if (!is_due(top))
            continue;
        if (!rebuild(top, err))
            return false;
        print_table(&top->table, target, top->settings->rows);
        if (fflush(stdout) != 0)
            return error_set(err, "standard output: cannot write; send it elsewhere");
    }
    return true;
}

/* While paused, chunks are dropped, so that the user can sort and explore what is on the screen. */
static bool show_on_screen(struct top *top, struct screen *screen, const struct target *target,
                           struct error *err) {
    bool fits = rebuild(top, err), was_paused = false;
    for (enum stream_event event = STREAM_IDLE; fits && event != STREAM_END;
         event = chunk_stream_next(&top->stream, STDIN_FILENO)) {
        if (event == STREAM_CHUNK && !screen->is_paused) {
            if (was_paused)
                window_clear(&top->window);
            window_add(&top->window, &top->stream);
            fits = !is_due(top) || rebuild(top, err);
        }
        was_paused = event == STREAM_CHUNK ? screen->is_paused : was_paused;
        for (enum key_action action = KEY_ACTION_REDRAW; fits && action != KEY_ACTION_NONE;) {
            screen_draw(screen, &top->table, target);
            action = screen_take_key(screen, &top->table, &top->state);
            if (action == KEY_ACTION_QUIT) {
                chunk_stream_request_end(&top->stream);
                return true;
            }
            fits = action != KEY_ACTION_REBUILD || rebuild(top, err);
        }
    }
    return fits;
}

static bool show(struct target *target, void *context, struct error *err) {
    struct top *top = context;
    struct screen screen;
    if (!subscription_start(target, "top", SUBSCRIBE_UNTIL_ENDED, &top->settings->agent_options,
                            &top->stream, err))
        return false;
    write_watchdog_start(STDOUT_FILENO);
    bool done;
    if (screen_open(&screen)) {
        done = show_on_screen(top, &screen, target, err);
        screen_close(&screen);
    } else {
        done = show_plainly(top, target, err);
    }
    int64_t duration = top->settings->agent_options.parsed.duration;
    if (done && !chunk_stream_was_due(&top->stream, duration))
        fputs("sampler: the recording, or the JVM, has ended\n", stderr);
    /* Wait until our subscription has ended, so that the user's next command does not find it
     * running. */
    chunk_stream_request_end(&top->stream);
    while (chunk_stream_next(&top->stream, -1) != STREAM_END)
        continue;
    target_print_warnings(target);
    write_watchdog_stop();
    return done;
}

enum exit_status top_run(const char *jvm, const struct top_settings *settings, struct error *err) {
    struct top top = {.settings = settings,
                      .window.length = settings->window_nanos,
                      .state = {.view = settings->view,
                                .application = settings->application,
                                .shows_idle = settings->shows_idle}};
    enum exit_status status = subscription_run(&top.stream, jvm, show, &top, err);
    top_table_free(&top.table);
    window_free(&top.window);
    buffer_free(&top.state.call_path);
    return status;
}
