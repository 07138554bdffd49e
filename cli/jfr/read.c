#include "cli/jfr/read.h"

#include "cli/jfr/events.h"
#include "cli/profile/unread.h"
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static bool check_start(struct input *in, struct error *err) {
    uint8_t start[8] = {0};
    size_t count = in->size < sizeof start ? in->size : sizeof start;
    input_seek(in, 0, count);
    input_copy(in, start, count);
    if (in->error)
        return error_set(err, "%s", strerror(in->error));
    if (count == 0)
        return error_set(err, "is empty; if a JVM is recording to it, wait for the first flush");
    if (!jfr_has_magic(start, count))
        return error_set(err, "is not a JFR recording; name a file written by the agent, the JDK "
                              "or async-profiler");
    unsigned major = start[4] << 8 | start[5], minor = start[6] << 8 | start[7];
    if (count == sizeof start && major == 0)
        return error_set(err,
                         "is JFR version 0.%u, from JRockit or Oracle's JDK 7 or 8; only versions "
                         "1 and 2 can be read, so open it in Mission Control",
                         minor);
    if (count == sizeof start && major != 1 && major != 2)
        return error_set(err, "is JFR version %u.%u; only versions 1 and 2 can be read", major,
                         minor);
    return true;
}

static void describe_damage(const struct damage *damage, uint64_t stacks_missing,
                            struct error *warning) {
    char more[64] = "", stacks[80] = "";
    if (damage->places > 1)
        snprintf(more, sizeof more, " (the first of %" PRIu64 " places)", damage->places);
    if (stacks_missing)
        snprintf(stacks, sizeof stacks, "; the stacks of %" PRIu64 " samples are lost",
                 stacks_missing);
    if (damage->places)
        error_set(warning, "damaged from byte %" PRIu64 ": %s%s%s; using all that is intact",
                  damage->offset, damage->cause, more, stacks);
    else if (stacks_missing)
        error_set(warning, "%s; they are marked as incomplete", stacks + strlen("; "));
}

/* What the chunks of one file add up to. */
struct reading {
    struct file_reading file;
    uint64_t chunks, repeats, stacks_missing;
};

static bool read_chunk(struct chunk *chunk, struct reading *reading, struct profile *profile,
                       struct copy *copy) {
    if (chunk_is_blank(chunk)) {
        buffer_free(&reading->file.survey.chunks);
        reading->file.survey = (struct datadog_survey){.start = chunk->next};
        reading->file.recording = (struct recording_info){0};
    }
    if (metadata_is_blank(&chunk->metadata) || !chunk->spans.size)
        return true;
    struct chunk_selection selected = {.is_for_copy = copy != NULL};
    bool fits = events_read(chunk, &reading->file, profile, &selected);
    if (fits && copy) {
        copy->is_new_recording |= reading->file.recording.is_new;
        fits = copy_chunk(copy, chunk, &selected);
    }
    reading->chunks++;
    reading->repeats += selected.is_repeat;
    reading->stacks_missing += selected.stacks_missing;
    buffer_free(&selected.dropped);
    return fits;
}

static void describe_repeats(const struct reading *reading, struct error *warning) {
    const char *joint = *warning->text ? "; " : "";
    if (reading->repeats && reading->repeats == reading->chunks)
        error_set(warning, "left out, as an earlier file has the same recording");
    else if (reading->repeats)
        error_set(warning,
                  "%s%sleft out %" PRIu64 " of its %" PRIu64
                  " chunks, which an earlier file has too",
                  warning->text, joint, reading->repeats, reading->chunks);
}

static void describe_unread(const struct file_reading *file, struct profile *profile,
                            struct error *warning) {
    enum { MOST_TYPES = 10 };
    const char *joint = *warning->text ? "; " : "";
    struct error types;
    profile->has_unreadable_file |= !file->is_understood;
    if (!profile->selection.view->activities ||
        !unread_list(&file->unread, file->is_understood ? UNREAD_SAMPLES : UNREAD_ANY, MOST_TYPES,
                     &types))
        return;
    error_set(warning, "%s%s%s %s", warning->text, joint,
              file->is_understood ? "also has samples that sampler does not read:"
                                  : "has no samples that sampler reads; its events are",
              types.text);
}

static bool read_chunks(struct input *in, struct profile *profile, struct copy *copy,
                        struct error *warning, struct error *err) {
    struct chunk chunk = {0};
    struct reading reading = {0};
    struct damage damage = {0};
    bool fits = true, readable = false, gave_up = false;
    for (uint64_t start = 0; fits && start < in->size && !gave_up && !profile_must_restart(profile);
         start = chunk.next) {
        fits = chunk_scan(&chunk, in, start);
        gave_up = input_exhausted(in);
        if (gave_up)
            in->spent = 0; /* Still read what the scan has found so far. */
        fits = fits && read_chunk(&chunk, &reading, profile, copy);
        gave_up |= input_exhausted(in);
        readable |= chunk.has_metadata;
        if (!damage.places)
            damage = chunk.damage;
        else
            damage.places += chunk.damage.places;
    }
    chunk_free(&chunk);
    describe_damage(&damage, reading.stacks_missing, warning);
    describe_repeats(&reading, warning);
    describe_unread(&reading.file, profile, warning);
    keyed_free(&reading.file.unread);
    buffer_free(&reading.file.survey.chunks);

    if (in->error)
        return error_set(err, "%s; check the disk that holds it", strerror(in->error));
    if (!fits)
        return error_set(err,
                         "out of memory, or over the limit of %d GB of distinct stacks or names; "
                         "read fewer recordings at once",
                         INTERN_LIMIT_GB);
    if (!readable && damage.places)
        return error_set(err,
                         "damaged from byte %" PRIu64
                         ": %s; nothing in it can be read without its metadata",
                         damage.offset, damage.cause);
    if (gave_up)
        error_set(warning, "%s%sgave up at the limit of %d passes over the file", warning->text,
                  *warning->text ? "; " : "", LIMIT_REREADS);
    return true;
}

bool read_recording(struct profile *profile, int fd, struct copy *copy, struct error *warning,
                    struct error *err) {
    struct input in;
    warning->text[0] = '\0';
    if (!input_open(&in, fd))
        return error_set(err, "out of memory");
    profile->overlap.files++;
    bool done = check_start(&in, err) && read_chunks(&in, profile, copy, warning, err);
    input_close(&in);
    return done;
}
