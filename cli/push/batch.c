#include "cli/push/batch.h"

#include "cli/base/choice.h"
#include "cli/base/temporary.h"
#include "cli/formats/export/pprof.h"
#include "cli/formats/export/protobuf.h"
#include "cli/profile/io_waits.h"
#include "cli/profile/sample.h"
#include "cli/push/pyroscope.h"
#include <stdlib.h>
#include <string.h>

enum {
    /* A batch ends with the sample that takes it past FULL_BYTES, and one sample adds at most about
     * STACK_BYTES. The rest of Pyroscope's limit is left for labels. */
    FULL_BYTES = PYROSCOPE_BYTES / 2,
    STACK_BYTES = PYROSCOPE_BYTES / 4,
    ROW_BYTES = 24, /* The most that a row of a pprof table takes, without its text. */
    SPAN_DIGITS = TRACE_DIGITS / 2,
};

/* One sample of a batch. Threads are summed, because each value of a label costs the server a
 * series. */
struct entry {
    struct entry_key {
        uint64_t period;
        uint32_t view, stack, tag, ids;
        uint64_t io; /* So wide that the key has no padding. */
    } key;
    struct amount amount;
};

struct job {
    struct batcher *batcher;
    struct profile *profile;
    struct range recorded;
    bool is_sent[VIEW_COUNT];
    struct keyed_table entries;
};

static bool is_sendable(const struct view *view) { return view->pyroscope_period.type != NULL; }

bool batcher_check_view(const struct view *view, struct error *err) {
    if (is_sendable(view))
        return true;
    struct choice sendable[VIEW_COUNT + 1] = {0}, *next = sendable;
    for (const struct view *other = views; other->name; other++)
        if (is_sendable(other))
            next++->name = other->name;
    return error_set(err, "--view %s: is not one that push sends; use %s", view->name,
                     choice_list(&(struct choices)CHOICES("view", sendable)).text);
}

/* Pyroscope names a profile after its first sample type, and takes `samples` to mean CPU. So,
 * unlike in convert's files, a count precedes the weight only if it has a name of its own. */
static bool has_count_column(const struct view *view) {
    return view->pprof_count && view->unit != UNIT_SAMPLES;
}

static void choose_views(struct job *job) {
    const struct profile *profile = job->profile;
    const struct view *only = job->batcher->only;
    /* Without samples of waiting threads, the wall profile would claim to show all time, but hold
     * little more than the CPU profile. */
    bool has_wall = profile->intervals[INTERVAL_WAIT].smallest ||
                    profile->activities_seen & (WITH(WAITING) | WITH(IDLE));
    for (int i = 0; i < VIEW_COUNT; i++)
        job->is_sent[i] =
            is_sendable(&views[i]) && (only ? only == &views[i] : has_wall || i != VIEW_WALL);
}

static void add_sample(struct job *job, uint64_t period, struct row_key row, struct amount amount) {
    bool is_wanted = false;
    for (uint32_t view = 0; view < VIEW_COUNT; view++) {
        if (!job->is_sent[view] || !(views[view].activities & 1U << row.activity))
            continue;
        is_wanted = true;
        if (!amount.weight)
            continue;
        struct entry entry = {.key = {period, view, row.stack, row.tag, row.ids, row.io}};
        uint32_t number =
            keyed_add(&job->entries, &entry.key, sizeof entry.key, &entry, sizeof entry);
        if (!keyed_failed(&job->entries))
            amount_add(&((struct entry *)job->entries.rows.data)[number].amount, amount);
    }
    if (is_wanted && !amount.weight && 1U << row.activity & THREAD_TIME)
        job->batcher->untimed = saturating_add(job->batcher->untimed, amount.counted);
}

static uint64_t period_of(const struct job *job, uint64_t time) {
    struct range all = job->recorded;
    time = time < all.to ? time : all.to - 1;
    return time > all.from ? (time - all.from) / job->batcher->period : 0;
}

static bool add_samples(struct job *job, struct error *err) {
    const struct profile *profile = job->profile;
    size_t count;
    const struct row *rows = profile_rows(profile, &count);
    if (!profile->timeline) {
        for (size_t i = 0; i < count; i++)
            add_sample(job, 0, rows[i].key, rows[i].amount);
    } else if (timeline_rewind(profile)) {
        for (struct timeline_sample timed; timeline_next(profile, &timed);)
            add_sample(job, period_of(job, saturating_add(timed.start, timed.span / 2)),
                       rows[timed.row].key, timed.amount);
    } else {
        return temporary_error(err);
    }
    return !keyed_failed(&job->entries) || error_out_of_memory(err);
}

static int compare_entries(const void *left, const void *right) {
    const struct entry_key *a = left, *b = right;
    if (a->period != b->period)
        return a->period < b->period ? -1 : 1;
    if (a->view != b->view)
        return a->view < b->view ? -1 : 1;
    return (a->stack > b->stack) - (a->stack < b->stack);
}

/* Keeps the leaf end of a stack that is too deep. Pyroscope would silently keep the root end, and
 * so give the time to the wrong method. */
static uint32_t trim_stack(struct profile *profile, uint32_t stack) {
    uint32_t frames[PYROSCOPE_DEPTH];
    size_t depth = 0, bytes = 0, size;
    struct stack_walk walk = profile_walk(profile, stack);
    for (uint32_t frame; stack_pop(&walk, &frame); frames[depth++] = frame) {
        profile_frame_name(profile, frame, &size);
        bytes += size + (size_t)3 * ROW_BYTES;
        if (depth == PYROSCOPE_DEPTH || bytes > STACK_BYTES) {
            depth -= depth == PYROSCOPE_DEPTH;
            frames[depth++] = profile_add_marker(profile, "[truncated]");
            return profile_add_stack(profile, frames, depth);
        }
    }
    return stack;
}

static void set_label(Pprof__Label *label, struct catalog *catalog, const char *key,
                      const char *text) {
    size_t size = strnlen(text, PYROSCOPE_LABEL_VALUE_BYTES);
    while ((text[size] & 0xc0) == 0x80) /* Do not cut inside a UTF-8 character. */
        size--;
    pprof__label__init(label);
    label->key = catalog_string(catalog, key);
    label->text = intern_add(&catalog->strings, text, size);
}

static void put_sample(struct gzip *gzip, struct catalog *catalog, const struct entry *entry) {
    const struct profile *profile = catalog->lines->profile;
    bool has_count = has_count_column(&views[entry->key.view]);
    uint64_t values[] = {entry->amount.counted, entry->amount.weight};
    Pprof__Sample sample = PPROF__SAMPLE__INIT;
    sample.locations = (uint32_t *)catalog_stack(
        catalog, &(struct folded_line){.stack = entry->key.stack}, &sample.n_locations);
    sample.values = values + !has_count;
    sample.n_values = 1 + has_count;

    const char *span = strchr(profile_name(profile, entry->key.ids), '-');
    struct io_wait io = io_waits_get(profile, (uint32_t)entry->key.io);
    const char *const texts[][2] = {
        {"tag", profile_name(profile, entry->key.tag)},
        {"span_id", span && strspn(span + 1, "0") < SPAN_DIGITS ? span + 1 : ""},
        {"syscall", profile_name(profile, io.call)},
        {"descriptor", profile_name(profile, io.descriptor)},
        {"target", profile_name(profile, io.target)}};
    enum { LABELS = sizeof texts / sizeof *texts };
    Pprof__Label labels[LABELS], *pointers[LABELS];
    sample.labels = pointers;
    for (int i = 0; i < LABELS; i++)
        if (*texts[i][1])
            set_label(pointers[sample.n_labels++] = &labels[i], catalog, texts[i][0], texts[i][1]);

    Pprof__Profile part = PPROF__PROFILE__INIT;
    part.samples = &(Pprof__Sample *){&sample};
    part.n_samples = 1;
    protobuf_append(&gzip->pending, &part.base);
    gzip_drain(gzip);
}

static void put_head(struct gzip *gzip, struct catalog *catalog, const struct view *view,
                     struct range time) {
    Pprof__ValueType count = pprof_value_type(catalog, catalog_value_type(view, UNIT_SAMPLES)),
                     weight = pprof_value_type(catalog, catalog_value_type(view, view->unit)),
                     period = pprof_value_type(catalog, view->pyroscope_period);
    Pprof__Profile part = PPROF__PROFILE__INIT;
    part.sample_types = (Pprof__ValueType *[]){&count, &weight} + !has_count_column(view);
    part.n_sample_types = 1 + has_count_column(view);
    part.start_nanos = (int64_t)time.from;
    part.duration_nanos = (int64_t)(time.to - time.from);
    part.period_type = &period;
    part.period = view_is_time(view) ? (int64_t)profile_interval(catalog->lines->profile, view) : 1;
    protobuf_append(&gzip->pending, &part.base);
}

static size_t unpacked_size(const struct gzip *gzip, const struct catalog *catalog) {
    size_t rows = (size_t)catalog->strings.count + catalog->functions.keys.count +
                  catalog->locations.keys.count;
    return gzip->stream.total_in + gzip->pending.size + catalog->strings.bytes.size +
           rows * ROW_BYTES;
}

/* Of two profiles with the same labels and the same millisecond, Pyroscope keeps only one. So each
 * batch of a view starts at least a millisecond after the one before. */
static struct range batch_time(struct job *job, struct entry_key key) {
    struct batcher *batcher = job->batcher;
    struct range time = job->recorded;
    if (job->profile->timeline) {
        time.from += key.period * batcher->period;
        if (time.to - time.from > batcher->period)
            time.to = time.from + batcher->period;
    }
    time = (struct range){time.from + (uint64_t)batcher->shift, time.to + (uint64_t)batcher->shift};
    uint64_t *earliest = &batcher->dates[key.view];
    /* A gap of a minute or more means that the clock was set back, and is left alone. */
    if (time.from < *earliest && *earliest - time.from < MINUTE)
        time.from = *earliest;
    *earliest = time.from + MILLISECOND;
    time.to = time.to > time.from ? time.to : *earliest;
    return time;
}

/* Writes the entries from *next on that fit one batch, and advances *next. Returns false when out
 * of memory. */
static bool write_batch(struct job *job, const struct entry **next, const struct entry *end,
                        struct batch *batch) {
    const struct entry *first = *next;
    *batch = (struct batch){.time = batch_time(job, first->key)};
    FILE *out = open_memstream((char **)&batch->bytes, &batch->size);
    if (!out)
        return false;
    struct gzip gzip;
    struct catalog catalog;
    struct folded_lines lines = {.profile = job->profile};
    gzip_open(&gzip, out);
    catalog_begin(&catalog, &lines);
    put_head(&gzip, &catalog, &views[first->key.view], batch->time);
    do
        put_sample(&gzip, &catalog, (*next)++);
    while (*next < end && (*next)->key.period == first->key.period &&
           (*next)->key.view == first->key.view && *next - first < PYROSCOPE_SAMPLES &&
           unpacked_size(&gzip, &catalog) < FULL_BYTES);
    bool fits = !catalog_failed(&catalog);
    if (fits)
        pprof_put_tables(&gzip, &catalog);
    catalog_free(&catalog);
    fits = gzip_close(&gzip) && fits && !ferror(out);
    if (fclose(out) == 0 && fits)
        return true;
    free(batch->bytes);
    return false;
}

static bool write_batches(struct job *job) {
    size_t count = job->entries.rows.size / sizeof(struct entry);
    struct entry *entries = (struct entry *)job->entries.rows.data;
    if (count == 0)
        return true;
    for (size_t i = 0; i < count; i++)
        entries[i].key.stack = trim_stack(job->profile, entries[i].key.stack);
    if (profile_failed(job->profile))
        return false;
    qsort(entries, count, sizeof *entries, compare_entries);
    for (const struct entry *next = entries; next < entries + count;) {
        struct batch batch;
        if (!write_batch(job, &next, entries + count, &batch))
            return false;
        if (!job->batcher->take(job->batcher->context, batch))
            break;
    }
    return true;
}

bool batcher_split(struct batcher *batcher, struct profile *profile, struct error *err) {
    struct job job = {
        .batcher = batcher, .profile = profile, .recorded = profile_recorded(profile)};
    choose_views(&job);
    bool done = add_samples(&job, err) && (write_batches(&job) || error_out_of_memory(err));
    keyed_free(&job.entries);
    return done;
}
