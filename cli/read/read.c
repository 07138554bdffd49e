#include "cli/read/read.h"

#include "cli/read/events.h"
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
    if (start[0] == 0x1f && start[1] == 0x8b)
        return error_set(err, "is gzipped; unpack it, or pipe it through zcat and read -");
    if (!chunk_has_magic(start, count))
        return error_set(err, "is not a JFR recording; name a file written by the agent, the JDK "
                              "or async-profiler");
    unsigned major = start[4] << 8 | start[5], minor = start[6] << 8 | start[7];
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

static bool read_chunks(struct input *in, struct profile *profile, struct error *warning,
                        struct error *err) {
    struct chunk chunk = {0};
    struct recording recording = {0};
    struct damage damage = {0};
    bool fits = true, readable = false, gave_up = false;
    for (uint64_t start = 0; fits && start < in->size && !gave_up; start = chunk.next) {
        fits = chunk_survey(&chunk, in, start);
        gave_up = input_exhausted(in);
        if (gave_up)
            in->spent = 0; /* What the survey did find is still read. */
        if (fits && chunk.metadata.type_count && chunk.spans.size)
            fits = events_read(&chunk, &recording, profile);
        gave_up |= input_exhausted(in);
        readable |= chunk.has_metadata;
        if (!damage.places)
            damage = chunk.damage;
        else
            damage.places += chunk.damage.places;
    }
    chunk_free(&chunk);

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
    describe_damage(&damage, recording.stacks_missing, warning);
    if (gave_up)
        error_set(warning, "%s%sgave up at the limit of %d passes over the file", warning->text,
                  *warning->text ? "; " : "", LIMIT_REREADS);
    return true;
}

static bool copy_bytes(struct input *in, FILE *copy, struct error *err) {
    input_seek(in, 0, UINT64_MAX);
    while (input_tell(in) < in->limit && input_refill(in)) {
        fwrite(in->at, 1, (size_t)(in->end - in->at), copy);
        in->at = in->end;
    }
    return !in->fault || error_set(err, "%s; try again", in->fault);
}

bool read_recording(struct profile *profile, const char *path, const char *name, FILE *copy,
                    struct error *warning, struct error *err) {
    struct input in;
    warning->text[0] = '\0';
    bool done = input_open(&in, path, chunk_has_magic, err) && check_start(&in, err) &&
                read_chunks(&in, profile, warning, err) && (!copy || copy_bytes(&in, copy, err));
    input_close(&in);
    if (*warning->text)
        error_set(warning, "%s: %s", name, warning->text);
    return done || error_set(err, "%s: %s", name, err->text);
}
