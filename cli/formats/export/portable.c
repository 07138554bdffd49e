/* JFR for viewers that count events: each sample of the view as jdk.ExecutionSample events that
 * all weigh the same, in a chunk for each JVM. */
#include "cli/base/humanize.h"
#include "cli/base/progress.h"
#include "cli/base/temporary.h"
#include "cli/formats/export/portable_pools.h"
#include "cli/formats/format.h"
#include "cli/jfr/copy/chunk_starts.h"
#include "cli/profile/sample.h"
#include "common/jfr/named_event.h"
#include "common/units.h"
#include "common/version.h"
#include <stdlib.h>
#include <string.h>

enum {
    WRITE_BYTES = 1 << 16,
    /* One sample can stand for a long time, or for thousands of threads. So the events are kept to
     * EVENTS_FOR_A_SAMPLE for each that was read, but may always be MANY_EVENTS. */
    EVENTS_FOR_A_SAMPLE = 4,
    MANY_EVENTS = 250000,
    FEW_EVENTS = 1000,
};

/* For the views that have no interval. */
#define COARSEST_EVENT_WEIGHT (10 * MILLISECOND)

struct writer {
    const struct profile *profile;
    uint32_t jvm;
    uint64_t start, weight;
    uint64_t *owed; /* For each thread, the time that has not been written as events yet. */
    struct buffer events;
    struct pool_writer pools;
    struct chunk_starts starts;
};

static unsigned vm_tag_of(const char *name) {
    static const char *const names[] = {VM_TAGS(SCHEMA_AS_NAME)};
    unsigned tag = 0;
    while (tag < VM_TAG_COUNT && strcmp(name, names[tag]) != 0)
        tag++;
    return tag;
}

static void put_samples(struct writer *writer, const struct timeline_sample *timed,
                        struct row_key key) {
    struct buffer *out = &writer->events;
    uint64_t *owed = &writer->owed[key.thread];
    *owed += timed->amount.weight;
    uint64_t count = *owed / writer->weight;
    *owed %= writer->weight;
    for (uint64_t i = 0; i < count; i++) {
        uint64_t time = timed->start + saturating_scale(timed->span, i, count);
        size_t start = jfr_begin_event(out, JFR_EXECUTION_SAMPLE);
        jfr_put(out, time > writer->start ? time - writer->start : 0);
        jfr_put(out, pool_thread(&writer->pools, key.thread));
        jfr_put(out, pool_stack(&writer->pools, key.stack, key.io));
        jfr_put(out, key.state);
        size_t extension = out->size;
        buffer_append(out, (uint8_t[2]){0}, 2);
        jfr_put(out, writer->weight);
        jfr_put(out, vm_tag_of(profile_name(writer->profile, key.vm_tag)));
        /* No virtual thread, tag, trace or span. The stack's root says what `uneven` would. */
        buffer_append(out, (uint8_t[5]){0}, 5);
        if (!out->failed)
            out->data[extension] = (uint8_t)(out->size - extension);
        jfr_end_event(out, start);
    }
}

static void put_descriptions(struct writer *writer) {
    const struct profile *profile = writer->profile;
    const struct jvm *jvm = profile_jvms(profile, NULL) + writer->jvm;
    const struct jfr_value about_jvm[] = {
        {"jvmVersion", .text = profile_name(profile, jvm->version)},
        {"javaArguments", .text = profile_name(profile, jvm->name)},
        {"jvmStartTime", .number = jvm_start(jvm)},
        {"pid", .number = jvm->pid},
        {0}};
    jfr_put_named_event(&writer->events, JFR_JVM_INFORMATION, about_jvm);

    /* The copy has only samples of time, so all other sources are left off. */
    enum { FIXED_COUNT = 5 };
    struct jfr_value settings[FIXED_COUNT + INTERVAL_COUNT + 1] = {
        {"formatVersion", .number = FORMAT_VERSION},
        {"agentVersion", .text = version_string},
        {"timer", .text = "portable"},
        {"jvmId", .number = jvm->id},
        {"threadFilter", .text = profile_thread_filter(profile)}};
    for (int i = 0; i < INTERVAL_COUNT; i++) {
        bool is_on = interval_specs[i].activities & selection_activities(&profile->selection) &&
                     (profile->intervals[i].smallest || profile->foreign_samples);
        settings[FIXED_COUNT + i] =
            (struct jfr_value){interval_specs[i].field, .number = is_on ? writer->weight : 0};
    }
    jfr_put_named_event(&writer->events, JFR_SETTINGS, settings);
}

/* Returns the events' size in bytes. With a NULL `out`, only measures them and fills the pools. */
static uint64_t write_events(struct writer *writer, FILE *out) {
    const struct profile *profile = writer->profile;
    for (size_t i = 0; i < profile->threads.keys.count; i++)
        writer->owed[i] = writer->weight / 2;
    uint64_t size = 0;
    put_descriptions(writer);
    timeline_rewind(profile);
    for (bool has_more = true; has_more && !writer->events.failed;) {
        struct timeline_sample timed;
        has_more = timeline_next(profile, &timed);
        const struct row *row = has_more ? profile_rows(profile, NULL) + timed.row : NULL;
        if (row && profile_threads(profile, NULL)[row->key.thread].jvm == writer->jvm)
            put_samples(writer, &timed, row->key);
        if (writer->events.size >= WRITE_BYTES || !has_more) {
            if (out)
                fwrite(writer->events.data, 1, writer->events.size, out);
            size += writer->events.size;
            writer->events.size = 0;
        }
    }
    return size;
}

static bool write_chunk(struct writer *writer, FILE *out) {
    struct range extent = profile_jvms(writer->profile, NULL)[writer->jvm].extent;
    writer->start = extent.from;
    writer->pools = (struct pool_writer){.profile = writer->profile};
    uint64_t size = write_events(writer, NULL);

    struct buffer head = {0};
    buffer_append(&head, (uint8_t[CHUNK_HEADER_SIZE]){0}, CHUNK_HEADER_SIZE);
    jfr_put_metadata(&head, extent.from + writer->weight + writer->jvm);
    struct jfr_header header = {.metadata = CHUNK_HEADER_SIZE,
                                .checkpoint = head.size,
                                .start_nanos = chunk_starts_take(&writer->starts, extent.from),
                                .duration_nanos = extent.to - extent.from,
                                .ticks_per_second = SECOND};
    pool_put_checkpoint(&writer->pools, &head);
    header.size = head.size + size;
    bool fits = !head.failed && !writer->starts.failed;
    if (fits) {
        jfr_set_header(head.data, &header);
        fwrite(head.data, 1, head.size, out);
        write_events(writer, out);
    }
    buffer_free(&head);
    pool_free(&writer->pools);
    return fits && !writer->events.failed;
}

static uint64_t finest_weight(const struct folded_lines *lines) {
    if (view_is_time(lines->profile->selection.view))
        return lines->per_sample;
    uint64_t weight = COARSEST_EVENT_WEIGHT;
    while (weight > MICROSECOND && lines->profile->total.weight / weight < FEW_EVENTS)
        weight /= 10;
    return weight;
}

static uint64_t choose_weight(const struct folded_lines *lines) {
    const struct profile *profile = lines->profile;
    uint64_t samples = 0;
    for (struct timeline_sample timed; timeline_next(profile, &timed);)
        samples++;
    uint64_t most =
        samples * EVENTS_FOR_A_SAMPLE > MANY_EVENTS ? samples * EVENTS_FOR_A_SAMPLE : MANY_EVENTS;
    uint64_t finest = finest_weight(lines), events = profile->total.weight / finest;
    if (events <= most)
        return finest;
    uint64_t weight = (events / most + 1) * finest;
    fprintf(stderr,
            "sampler: each event stands for %s, since at %s there would be %s; for finer ones, "
            "leave out idle threads with --exclude or --thread\n",
            humanize_time(weight).text, humanize_time(finest).text, humanize_count(events).text);
    return weight;
}

bool portable_write(FILE *out, const struct report *report, struct error *err) {
    const struct profile *profile = report->lines->profile;
    if (profile->untimed)
        return error_set(err, "--portable: the recording does not say what time its samples stand "
                              "for; leave the flag out");
    if (!timeline_rewind(profile))
        return temporary_error(err);
    struct writer writer = {.profile = profile, .weight = choose_weight(report->lines)};
    writer.owed = calloc(profile->threads.keys.count + (size_t)1, sizeof *writer.owed);
    bool fits = writer.owed != NULL;
    size_t count;
    const struct jvm *jvms = profile_jvms(profile, &count);
    for (; fits && writer.jvm < count; writer.jvm++) {
        progress_step(writer.jvm, count);
        fits = !jvms[writer.jvm].extent.to || write_chunk(&writer, out);
    }
    free(writer.owed);
    buffer_free(&writer.events);
    chunk_starts_free(&writer.starts);
    return fits || error_out_of_memory(err);
}
