/* Collapsed stacks: `root;caller;leaf 17`. */
#include "cli/report/format.h"

#include "cli/progress.h"
#include <inttypes.h>
#include <string.h>

enum { WRITE_BYTES = 1 << 18 };

/* The format has no escapes, so a name's own ';' would read as two frames. */
static void append_frames(struct buffer *out, const char *names, size_t size) {
    char *to = (char *)buffer_reserve(out, size);
    if (!to)
        return;
    memcpy(to, names, size);
    for (char *at = to; (at = memchr(at, ';', size - (size_t)(at - to)));)
        *at = ':';
    out->size += size;
}

static void append_origin(struct buffer *out, const struct lines *lines, uint32_t origin) {
    size_t size, start = out->size;
    const char *text = intern_get(&lines->origins, origin, &size);
    append_frames(out, text, size);
    for (size_t i = start; i < out->size; i++)
        if (out->data[i] == ORIGIN_SEPARATOR)
            out->data[i] = ';';
}

/* Spells each frame once, with the ';' that follows it. starts[frame + 1] is where it ends. */
static void spell_frames(const struct profile *profile, struct buffer *text,
                         struct buffer *starts) {
    buffer_append(starts, &text->size, sizeof text->size);
    for (uint32_t frame = 0; frame < profile->frames.keys.count; frame++) {
        size_t size;
        const char *name = profile_frame_name(profile, frame, &size);
        append_frames(text, name, size);
        buffer_append(text, ";", 1);
        buffer_append(starts, &text->size, sizeof text->size);
    }
}

static void write_out(FILE *out, struct buffer *text) {
    if (text->size)
        fwrite(text->data, 1, text->size, out);
    text->size = 0;
}

bool collapsed_write(FILE *out, const struct report *report, struct error *err) {
    const struct lines *lines = report->lines;
    struct buffer text = {0}, names = {0}, name_starts = {0};
    spell_frames(lines->profile, &names, &name_starts);
    const size_t *starts = (const size_t *)name_starts.data;
    bool fits = !names.failed && !name_starts.failed;

    struct rounding rounding = {0};
    for (size_t i = 0; fits && i < lines->count && !ferror(out); i++) {
        const struct line *line = &lines->all[i];
        uint64_t count = lines_round(lines, &rounding, line->weight);
        if (count == 0)
            continue;
        progress_step(i, lines->count);
        append_origin(&text, lines, line->origin);
        struct stack_walk walk = profile_walk(lines->profile, line->stack);
        for (uint32_t frame; stack_next(&walk, &frame);) {
            if (text.size >= WRITE_BYTES)
                write_out(out, &text);
            buffer_append(&text, names.data + starts[frame], starts[frame + 1] - starts[frame]);
        }
        fits = !text.failed;
        text.size -= fits; /* The leaf's ';'. */
        char ending[32];
        int size = snprintf(ending, sizeof ending, " %" PRIu64 "\n", count);
        buffer_append(&text, ending, (size_t)size);
    }
    write_out(out, &text);
    fits &= !text.failed;
    buffer_free(&text);
    buffer_free(&names);
    buffer_free(&name_starts);
    return fits || format_lacks_memory(err);
}
