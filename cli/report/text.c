/* The text report: totals, hottest methods, states, threads, tags, VM tags and health. */
#include "cli/report/format.h"

#include "cli/profile/virtual.h"
#include "cli/report/callers.h"
#include "cli/report/counts.h"
#include "cli/report/health.h"
#include "cli/report/scopes.h"
#include "cli/report/tally.h"
#include "cli/report/totals.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { BAR_WIDTH = 20 };

static void write_frames(const struct page *page, const char *order, const struct tally *frames,
                         size_t count) {
    char title[64];
    snprintf(title, sizeof title, "Hottest methods by %s %s", order, page_measure(page));
    page_heading(page, title);
    fprintf(page->out, "  %17s  %17s  %-6s  %s\n", "self", "total", "kind", "method");
    for (size_t i = 0; i < page_shown(page, count); i++) {
        const struct tally *frame = &frames[i];
        fprintf(page->out, "  %9s %7s  %9s %7s  %-6s  %s\n",
                frame->weight ? page_amount(page, frame->weight).text : "-",
                frame->weight ? page_share(page, frame->weight).text : "-",
                page_amount(page, frame->total).text, page_share(page, frame->total).text,
                kind_names[profile_frame_kind(page->profile, frame->number)],
                profile_frame_name(page->profile, frame->number, NULL));
    }
    page_rest(page, count, "method");
}

static bool write_methods(const struct page *page, size_t first_line) {
    size_t count = page->profile->frames.keys.count;
    struct tally *frames = tally_new(count);
    if (!frames)
        return false;
    tally_frames(page->lines, frames, first_line);
    size_t leaves = tally_rank(frames, count);
    write_frames(page, "self", frames, leaves);
    bool fits = !page->report->layout->is_reversed ||
                callers_write(page, first_line, frames, page_shown(page, leaves));
    write_frames(page, "total", frames, tally_rank_totals(frames, count));
    free(frames);
    return fits;
}

static void write_origin(const struct page *page, const struct tally *origin) {
    if (!*intern_get(&page->lines->origins, origin->number, NULL))
        return;
    fputs("\n== ", page->out);
    page_origin(page, origin->number);
    fprintf(page->out, "%s, %s\n", page_amount(page, origin->weight).text,
            page_share(page, origin->weight).text);
}

/* Without --by there is one origin, which has no name. */
static bool write_origins(const struct page *page) {
    const struct lines *lines = page->lines;
    struct tally *origins = tally_new(lines->origins.count);
    if (!origins)
        return false;
    for (size_t i = lines->count; i-- > 0;) {
        struct tally *origin = &origins[lines->all[i].origin];
        origin->weight = add_capped(origin->weight, lines->all[i].weight);
        origin->line = i;
    }
    size_t count = tally_rank(origins, lines->origins.count);
    bool fits = true;
    for (size_t i = 0; fits && i < page_shown(page, count); i++) {
        write_origin(page, &origins[i]);
        fits = write_methods(page, origins[i].line);
    }
    size_t rest = count - page_shown(page, count);
    if (rest)
        fprintf(page->out, "\n== and %s more group%s\n", figure_count(rest).text, plural(rest));
    free(origins);
    return fits;
}

static void write_bar(const struct page *page, uint64_t weight) {
    char bar[BAR_WIDTH + 1] = "";
    size_t halves = (size_t)(2.0 * BAR_WIDTH * (double)weight / (double)page->lines->total);
    memset(bar, '#', halves < sizeof bar * 2 - 1 ? (halves + 1) / 2 : BAR_WIDTH);
    fprintf(page->out, "  %9s %7s  %-*s  ", page_amount(page, weight).text,
            page_share(page, weight).text, BAR_WIDTH, bar);
}

static void write_states(const struct page *page, const struct tally *tallies, size_t count) {
    if (!page->has_off_cpu || count == 0)
        return;
    page_heading(page, "Thread states");
    for (size_t i = 0; i < count; i++) {
        write_bar(page, tallies[i].weight);
        fprintf(page->out, "%s\n", state_names[tallies[i].number]);
    }
}

static void write_thread(const struct page *page, const struct thread *thread,
                         const char *id_name) {
    size_t jvm_count;
    const struct jvm *jvms = profile_jvms(page->profile, &jvm_count);
    const char *name = profile_name(page->profile, thread->name);
    fputs(*name ? name : VIRTUAL_UNNAMED, page->out);
    if (thread->id)
        fprintf(page->out, " %s=%" PRIu64, id_name, thread->id);
    if (jvm_count > 1 && jvms[thread->jvm].pid)
        fprintf(page->out, " pid=%" PRIu64, jvms[thread->jvm].pid);
    fputc('\n', page->out);
}

static void write_threads(const struct page *page, const struct tally *tallies, size_t count) {
    page_heading(page, "Threads");
    for (size_t i = 0; i < page_shown(page, count); i++) {
        write_bar(page, tallies[i].weight);
        write_thread(page, profile_threads(page->profile, NULL) + tallies[i].number, "tid");
    }
    page_rest(page, count, "thread");
}

static bool write_virtual_threads(const struct page *page) {
    size_t count;
    const struct family *families = virtual_families(page->profile, &count);
    struct tally *tallies = tally_new(count);
    if (!tallies)
        return false;
    for (size_t i = 0; i < count; i++)
        tallies[i].weight = lines_weigh(page->lines, families[i].amount);
    count = tally_rank(tallies, count);
    if (count)
        page_heading(page, "Virtual threads, while the threads above carried them");
    for (size_t i = 0; i < page_shown(page, count); i++) {
        const struct family *family = &families[tallies[i].number];
        write_bar(page, tallies[i].weight);
        if (family->has_several)
            fprintf(page->out, "%s\n", profile_name(page->profile, family->pattern));
        else
            write_thread(page, &family->first, "id");
    }
    page_rest(page, count, "name");
    free(tallies);
    return true;
}

static void write_vm_tags(const struct page *page, const struct tally *tallies, size_t count) {
    if (count == 0 ||
        (count == 1 && strcmp(profile_name(page->profile, tallies[0].number), "unknown") == 0))
        return;
    page_heading(page, page->profile->activities_kept == WITH(LIVE) ? "Ages"
                       : page->has_off_cpu                          ? "VM tags of running threads"
                                                                    : "VM tags");
    for (size_t i = 0; i < count; i++) {
        write_bar(page, tallies[i].weight);
        fprintf(page->out, "%s\n", profile_name(page->profile, tallies[i].number));
    }
}

static void write_tags(const struct page *page, const struct tally *tallies, size_t count) {
    if (count == 0 || (count == 1 && tallies[0].number == 0))
        return;
    page_heading(page, "Tags");
    for (size_t i = 0; i < page_shown(page, count); i++) {
        write_bar(page, tallies[i].weight);
        fprintf(page->out, "%s\n", profile_tag_name(page->profile, tallies[i].number));
    }
    page_rest(page, count, "tag");
}

static bool write_breakdowns(const struct page *page) {
    size_t row_count, thread_count, name_count = page->profile->names.count;
    const struct row *rows = profile_rows(page->profile, &row_count);
    profile_threads(page->profile, &thread_count);
    struct tally *states = tally_new(STATE_COUNT), *threads = tally_new(thread_count),
                 *vm_tags = tally_new(name_count), *tags = tally_new(name_count);
    bool fits = states && threads && vm_tags && tags;
    for (size_t i = 0; fits && i < row_count; i++) {
        struct row_key key = rows[i].key;
        uint64_t weight = lines_weigh(page->lines, rows[i].amount);
        tally_add(&states[key.state], weight);
        tally_add(&threads[key.thread], weight);
        if (key.state == STATE_RUNNING)
            tally_add(&vm_tags[key.vm_tag], weight);
        tally_add(&tags[key.tag], weight);
    }
    if (fits) {
        write_states(page, states, tally_rank(states, STATE_COUNT));
        if (!page->profile->census.times.count) /* A census names no threads. */
            write_threads(page, threads, tally_rank(threads, thread_count));
        fits = write_virtual_threads(page);
        write_tags(page, tags, tally_rank(tags, name_count));
        fits = fits && scopes_write(page);
        write_vm_tags(page, vm_tags, tally_rank(vm_tags, name_count));
    }
    free(states);
    free(threads);
    free(vm_tags);
    free(tags);
    return fits;
}

bool text_write(FILE *out, const struct report *report, struct error *err) {
    const struct page page = page_new(out, report);
    totals_write(&page);
    if (!write_origins(&page) || !counts_write(&page) || !write_breakdowns(&page))
        return format_lacks_memory(err);
    size_t health_count;
    profile_health(page.profile, &health_count);
    if (health_count) {
        page_heading(&page, "Health");
        health_write(out, page.profile);
    }
    return true;
}
