/* Collapsed stacks: `root;caller;leaf 17`. */
#include "cli/formats/format.h"

#include "cli/base/progress.h"
#include <inttypes.h>
#include <string.h>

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

static void append_group(struct buffer *out, const struct folded_lines *lines, uint32_t group) {
    size_t size, start = out->size;
    const char *text = intern_get(&lines->groups, group, &size);
    append_frames(out, text, size);
    for (size_t i = start; i < out->size; i++)
        if (out->data[i] == ROOT_SEPARATOR)
            out->data[i] = ';';
}

/* Formats each frame's name once, with the ';' after it. The name lies from starts[frame] to
 * starts[frame + 1]. */
static void format_frames(const struct profile *profile, struct buffer *text,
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

/* The line being written. It shares most of its frames with the one before. */
struct writer {
    struct buffer names, name_starts;
    /* `ends` has the offsets in `line` where the group and each frame end. */
    struct buffer line, ends;
    struct stack_walk last;
};

static void format_line(struct writer *writer, const struct folded_lines *lines,
                        const struct folded_line *line, bool has_same_group) {
    struct stack_walk walk = profile_walk(lines->profile, line->stack), rest = walk;
    size_t shared = has_same_group ? stack_skip_shared(&rest, writer->last) : 0;
    if (!has_same_group) {
        writer->line.size = writer->ends.size = 0;
        append_group(&writer->line, lines, line->group);
        buffer_append(&writer->ends, &writer->line.size, sizeof(size_t));
    }
    writer->last = walk;
    writer->ends.size = (shared + 1) * sizeof(size_t);
    size_t *end =
        (size_t *)buffer_reserve(&writer->ends, (size_t)(rest.end - rest.at) * sizeof *end);
    if (writer->ends.failed)
        return;
    writer->line.size = end[-1];
    const size_t *starts = (const size_t *)writer->name_starts.data;
    for (uint32_t frame; stack_next(&rest, &frame); *end++ = writer->line.size)
        buffer_append(&writer->line, writer->names.data + starts[frame],
                      starts[frame + 1] - starts[frame]);
}

bool collapsed_write(FILE *out, const struct report *report, struct error *err) {
    const struct folded_lines *lines = report->lines;
    struct writer writer = {0};
    format_frames(lines->profile, &writer.names, &writer.name_starts);
    bool fits = !writer.names.failed && !writer.name_starts.failed;
    struct rounding rounding = {0};
    const struct folded_line *last = NULL;
    for (size_t i = 0; fits && i < lines->count && !ferror(out); i++) {
        const struct folded_line *line = &lines->all[i];
        uint64_t count = folded_round(lines, &rounding, line->weight);
        if (count == 0)
            continue;
        progress_step(i, lines->count);
        format_line(&writer, lines, line, last && last->group == line->group);
        last = line;
        fits = !writer.line.failed && !writer.ends.failed;
        if (fits) {
            fwrite(writer.line.data, 1, writer.line.size - 1, out); /* Without the leaf's ';'. */
            fprintf(out, " %" PRIu64 "\n", count);
        }
    }
    buffer_free(&writer.names);
    buffer_free(&writer.name_starts);
    buffer_free(&writer.line);
    buffer_free(&writer.ends);
    return fits || error_out_of_memory(err);
}
