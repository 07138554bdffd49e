#include "cli/top/board.h"

#include "cli/profile/name.h"
#include "cli/report/figure.h"
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

const char *outlook_callee(const struct outlook *outlook) {
    const struct buffer *trail = &outlook->trail;
    if (trail->size == 0)
        return NULL;
    const char *end = memrchr(trail->data, 0, trail->size - 1);
    return end ? end + 1 : (const char *)trail->data;
}

/* Whether the trail's first name is that of frames[leaf], and the others those of its callers.
 * Returns how many frames lie above them, or -1. */
static ptrdiff_t follow_trail(const struct board *board, const uint32_t *frames, ptrdiff_t leaf) {
    const struct buffer *trail = &board->outlook->trail;
    for (size_t at = 0, size; at < trail->size; at += size + 1, leaf--)
        if (leaf < 0 || strcmp(profile_frame_name(&board->profile, frames[leaf], &size),
                               (const char *)trail->data + at) != 0)
            return -1;
    return leaf + 1;
}

/* A stack counts once, for the outermost call: a recursion would otherwise hide who began it. */
static bool tally_callers(struct board *board) {
    struct buffer stack = {0};
    for (size_t i = 0; i < board->lines.count && !stack.failed; i++) {
        const struct line *line = &board->lines.all[i];
        struct stack_walk walk = profile_walk(&board->profile, line->stack);
        ptrdiff_t above = -1, depth = 0;
        stack.size = 0;
        for (uint32_t frame; above < 0 && stack_next(&walk, &frame); depth++) {
            buffer_append(&stack, &frame, sizeof frame);
            above = stack.failed ? 0 : follow_trail(board, (const uint32_t *)stack.data, depth);
        }
        if (above >= 0)
            board->called = add_capped(board->called, line->weight);
        if (above > 0) {
            struct tally *caller = &board->methods[((const uint32_t *)stack.data)[above - 1]];
            tally_add(caller, line->weight);
            caller->total = caller->weight;
        }
    }
    bool fits = !stack.failed;
    buffer_free(&stack);
    return fits;
}

static int by_name(const void *left, const void *right, void *profile) {
    const struct tally *a = left, *b = right;
    return strcmp(profile_frame_name(profile, a->number, NULL),
                  profile_frame_name(profile, b->number, NULL));
}

static bool rank_methods(struct board *board) {
    size_t count = board->profile.frames.keys.count;
    if (!(board->methods = tally_new(count)))
        return false;
    if (!outlook_callee(board->outlook))
        tally_frames(&board->lines, board->methods, 0);
    else if (!tally_callers(board))
        return false;
    board->method_count = tally_rank_totals(board->methods, count);
    if (board->outlook->order == ORDER_NAME) {
        qsort_r(board->methods, board->method_count, sizeof *board->methods, by_name,
                &board->profile);
    } else if (board->outlook->order == ORDER_SELF) {
        /* Those with no time of their own follow, by their totals. */
        size_t own = tally_rank(board->methods, board->method_count);
        tally_rank_totals(board->methods + own, board->method_count - own);
    }
    return true;
}

static bool rank_threads(struct board *board) {
    size_t count, row_count;
    profile_threads(&board->profile, &count);
    const struct row *rows = profile_rows(&board->profile, &row_count);
    if (!(board->threads = tally_new(count)))
        return false;
    for (size_t i = 0; i < row_count; i++)
        tally_add(&board->threads[rows[i].key.thread], lines_weigh(&board->lines, rows[i].amount));
    board->thread_count = tally_rank(board->threads, count);
    return true;
}

bool board_build(struct board *board, const struct window *window, const struct outlook *outlook,
                 struct error *err) {
    board_free(board);
    *board = (struct board){
        .outlook = outlook, .profile.selection.view = outlook->view, .span = window->span};
    return window_read(window, &board->profile, err) &&
           lines_build(&board->lines, &board->profile, &(struct layout){0}, UNIT_NS, err) &&
           ((rank_methods(board) && rank_threads(board)) ||
            error_set(err, "out of memory; use a shorter --last"));
}

void board_free(struct board *board) {
    free(board->methods);
    free(board->threads);
    lines_free(&board->lines);
    profile_free(&board->profile);
}

const char *board_method_name(const struct board *board, size_t row) {
    return profile_frame_name(&board->profile, board->methods[row].number, NULL);
}

__attribute__((format(printf, 1, 2))) static struct board_line line_of(const char *format, ...) {
    struct board_line line;
    va_list args;
    va_start(args, format);
    vsnprintf(line.text, sizeof line.text, format, args);
    va_end(args);
    name_clean(line.text); /* The cut may have split a character. */
    return line;
}

struct board_line board_title(const struct board *board, const struct target *target) {
    static const char *const orders[] = {"self", "total", "name"};
    return line_of("%d (%.60s)  view %s  sorted by %s", target->process.pid, target->name.text,
                   board->outlook->view->name, orders[board->outlook->order]);
}

/* An interval that the view needs, and that was off. */
static const char *lacking_option(const struct board *board) {
    for (int i = 0; i < INTERVAL_COUNT; i++)
        if (interval_specs[i].activities & board->outlook->view->activities & ~WITH(RUNNING) &&
            board->profile.intervals[i].was_off)
            return interval_specs[i].option;
    return NULL;
}

struct board_line board_totals(const struct board *board) {
    if (!board->span)
        return line_of("Waiting for the first samples");
    const char *off = lacking_option(board);
    struct board_line line =
        line_of("%s %s in the last %s (%.2f threads)", board->outlook->view->title,
                figure_time(board->lines.total).text, figure_time(board->span).text,
                (double)board->lines.total / (double)board->span);
    if (off)
        line = line_of("%s; %s is off", line.text, off);
    if (profile_thread_filter(&board->profile))
        line = line_of("%s; only thread=%s", line.text, profile_thread_filter(&board->profile));
    uint64_t dropped = profile_dropped(&board->profile);
    return dropped ? line_of("%s; %s samples dropped", line.text, figure_count(dropped).text)
                   : line;
}

struct board_line board_method_heading(const struct board *board) {
    const char *callee = outlook_callee(board->outlook);
    return callee ? line_of("%17s  %-6s  callers of %s", "time", "kind", callee)
                  : line_of("%17s  %17s  %-6s  %s", "self", "total", "kind", "method");
}

static struct board_line amount(uint64_t weight, uint64_t whole) {
    return line_of("%9s %7s", weight ? figure_time(weight).text : "-",
                   weight ? figure_share(weight, whole).text : "-");
}

struct board_line board_method(const struct board *board, size_t row) {
    const struct tally *method = &board->methods[row];
    const char *kind = kind_names[profile_frame_kind(&board->profile, method->number)];
    if (outlook_callee(board->outlook))
        return line_of("%s  %-6s  %s", amount(method->weight, board->called).text, kind,
                       board_method_name(board, row));
    return line_of("%s  %s  %-6s  %s", amount(method->weight, board->lines.total).text,
                   amount(method->total, board->lines.total).text, kind,
                   board_method_name(board, row));
}

struct board_line board_thread_heading(void) {
    return line_of("%17s  %s", "time", "thread");
}

struct board_line board_thread(const struct board *board, size_t row) {
    const struct thread *thread =
        profile_threads(&board->profile, NULL) + board->threads[row].number;
    return line_of("%s  %s tid=%" PRIu64,
                   amount(board->threads[row].weight, board->lines.total).text,
                   profile_name(&board->profile, thread->name), thread->id);
}
