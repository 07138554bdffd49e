/* The page's binary data, as varints.
 * A row has: the number of frames that its stack shares with the previous row, the number of frames
 * that follow, those frames, and then its key, its site, whether it is idle, and its weight. Stacks
 * are sorted, so the new frames are the nodes of a call tree in preorder. A sample has: its row,
 * its start minus the previous sample's start, its span, its weight and, if the page has any
 * traces, the number of its trace. */
#include "cli/base/gzip.h"
#include "cli/base/progress.h"
#include "cli/formats/html/payload.h"
#include "cli/profile/sample.h"
#include "common/jfr/encode.h"
#include <stdlib.h>

/* JavaScript's integers are exact only up to 2^53. The cap also keeps a varint under nine bytes,
 * which the page's decoder assumes. */
static void put(struct buffer *out, uint64_t number) {
    const uint64_t most = (uint64_t)1 << 55;
    jfr_put(out, number < most ? number : most);
}

/* Writes five significant digits and a power of ten, which is exact for usual counts and
 * intervals. */
static void put_rounded(struct buffer *out, uint64_t number) {
    uint64_t power = 0, scale = 1;
    for (; number / scale >= 100000; power++)
        scale *= 10;
    put(out, (number / scale + (number % scale * 2 >= scale)) * 16 + power);
}

static void put_stack(struct payload *payload, struct buffer *out, struct stack_walk walk,
                      struct stack_walk before) {
    size_t shared = stack_skip_shared(&walk, before), added = 0;
    struct stack_walk rest = walk;
    for (uint32_t frame; stack_next(&rest, &frame); added++)
        payload->uses_frame[frame] = true;
    put(out, shared);
    put(out, added);
    buffer_append(out, walk.at, (size_t)(walk.end - walk.at));
    payload->node_count += added;
}

static void put_rows(struct payload *payload, struct gzip *gzip, uint32_t *places) {
    const struct folded_lines *lines = payload->report->lines;
    const struct row *rows = profile_rows(payload->profile, NULL);
    struct stack_walk before = {0};
    for (size_t i = 0; i < lines->count; i++) {
        const struct row *row = &rows[lines->all[i].row];
        struct stack_walk walk = profile_walk(payload->profile, row->key.stack);
        put_stack(payload, &gzip->pending, walk, before);
        before = walk;
        places[lines->all[i].row] = (uint32_t)i;
        payload->uses_thread[row->key.thread] = true;
        if (row->key.mounted)
            payload->uses_thread[row->key.mounted - 1] = true;
        const uint64_t fields[] = {
            row->key.thread,
            row->key.mounted,
            row->key.vm_tag,
            row->key.tag,
            row->key.io,
            row->key.lock,
            (uint64_t)row->key.activity * STATE_COUNT + row->key.state,
            (uint64_t)payload->analysis->rows[lines->all[i].row].site * 2 +
                analysis_is_idle(payload->analysis, lines->all[i].row),
            folded_weigh(&payload->measures[row->key.activity], row->amount)};
        for (size_t field = 0; field < sizeof fields / sizeof *fields; field++)
            put(&gzip->pending, fields[field]);
        gzip_drain(gzip);
        progress_step(i, lines->count + payload->sample_count);
    }
}

static void put_samples(struct payload *payload, struct gzip *gzip, const uint32_t *places) {
    const struct row *rows = profile_rows(payload->profile, NULL);
    struct range extent = payload->extent;
    uint64_t before = 0, count = 0, row_count = payload->report->lines->count;
    for (struct timeline_sample timed; timeline_next(payload->profile, &timed); count++) {
        /* A sample may have begun before its recording did. */
        struct range span =
            range_clip(extent, (struct range){timed.start, timed.start + timed.span});
        uint64_t start =
            ((span.from < extent.to ? span.from : extent.to) - extent.from) / TICK_NANOS;
        put(&gzip->pending, places[timed.row]);
        put(&gzip->pending, start >= before ? 2 * (start - before) : 2 * (before - start) - 1);
        put(&gzip->pending, (span.to - span.from) / TICK_NANOS);
        put_rounded(&gzip->pending,
                    folded_weigh(&payload->measures[rows[timed.row].key.activity], timed.amount));
        if (payload->traces.count)
            put(&gzip->pending, map_get(&payload->traces, timed.trace_key));
        before = start;
        gzip_drain(gzip);
        progress_step(row_count + count, row_count + payload->sample_count);
    }
    payload->sample_count = count;
}

bool payload_write_numbers(struct payload *payload, FILE *out) {
    uint32_t *places = calloc(payload->report->lines->count + 1, sizeof *places);
    if (!places)
        return false;
    struct gzip gzip;
    gzip_open(&gzip, out);
    put_rows(payload, &gzip, places);
    if (payload->profile->timeline)
        put_samples(payload, &gzip, places);
    free(places);
    return gzip_close(&gzip);
}
