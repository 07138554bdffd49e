#include "cli/input/text_lines.h"

#include "cli/base/utf8.h"
#include "cli/jfr/parse/limits.h"
#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum { BLOCK_BYTES = 1 << 16 };

bool text_lines_is_utf16(const uint8_t *start, size_t count) {
    return count >= 2 && (memcmp(start, "\xff\xfe", 2) == 0 || memcmp(start, "\xfe\xff", 2) == 0);
}

void text_lines_open(struct text_lines *lines, FILE *file) {
    uint8_t start[2];
    rewind(file);
    *lines = (struct text_lines){
        .file = file, .is_utf16 = text_lines_is_utf16(start, fread(start, 1, sizeof start, file))};
    rewind(file);
    lines->is_big_endian = lines->is_utf16 && start[0] == 0xfe;
}

void text_lines_close(struct text_lines *lines) {
    buffer_free(&lines->raw);
    buffer_free(&lines->text);
}

static uint32_t unit_at(const struct text_lines *lines, size_t offset) {
    const uint8_t *bytes = lines->raw.data + offset;
    return (uint32_t)bytes[!lines->is_big_endian] << 8 | bytes[lines->is_big_endian];
}

/* A character that the block's end cuts in two stays in `raw`. */
static void decode(struct text_lines *lines) {
    enum { HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00, KIND_BITS = 0xfc00 };
    struct buffer *raw = &lines->raw;
    uint8_t *to = buffer_reserve(&lines->text, 2 * raw->size + 1);
    if (!to)
        return;
    size_t done = 0;
    while (raw->size - done >= 2) {
        uint32_t unit = unit_at(lines, done);
        bool is_pair = (unit & KIND_BITS) == HIGH_SURROGATE;
        if (is_pair && raw->size - done < 4)
            break;
        uint32_t last = is_pair ? unit_at(lines, done + 2) : unit;
        if (is_pair != ((last & KIND_BITS) == LOW_SURROGATE)) {
            error_set(&lines->error, "starts as UTF-16, but is not valid; save it as UTF-8");
            break;
        }
        to += utf8_put(to, is_pair ? utf8_join_surrogates(unit, last) : unit);
        done += is_pair ? 4 : 2;
    }
    lines->text.size = (size_t)(to - lines->text.data);
    memmove(raw->data, raw->data + done, raw->size -= done);
}

/* Drops the lines that were returned, and appends a block. Leaves room for a NUL after it. */
static bool refill(struct text_lines *lines) {
    struct buffer *text = &lines->text, *into = lines->is_utf16 ? &lines->raw : text;
    if (lines->taken)
        memmove(text->data, text->data + lines->taken, text->size -= lines->taken);
    lines->taken = 0;
    if (text->size > (size_t)LIMIT_LINE_MB << 20)
        return error_set(&lines->error,
                         "line %" PRIu64 " is over the limit of %d MB; put each stack on a line of "
                         "its own",
                         lines->number + 1, LIMIT_LINE_MB);
    uint8_t *room = buffer_reserve(into, BLOCK_BYTES + 1);
    size_t count = room ? fread(room, 1, BLOCK_BYTES, lines->file) : 0;
    into->size += count;
    if (lines->is_utf16 && count)
        decode(lines);
    if (into->failed || text->failed)
        return error_set(&lines->error, "out of memory");
    if (ferror(lines->file))
        return error_set(&lines->error, "%s; check the disk that holds it", strerror(errno));
    return count > 0;
}

char *text_lines_next(struct text_lines *lines) {
    struct buffer *text = &lines->text;
    size_t size = 0;
    for (bool has_more = true; has_more && !*lines->error.text; has_more = refill(lines)) {
        if (lines->taken == text->size)
            continue;
        lines->taken += lines->is_after_return && text->data[lines->taken] == '\n';
        lines->is_after_return = false;
        text->data[text->size] = '\0';
        size += strcspn((char *)text->data + lines->taken + size, "\r\n");
        if (lines->taken + size < text->size)
            break;
    }
    if (*lines->error.text || lines->taken == text->size)
        return NULL;
    char *line = (char *)text->data + lines->taken;
    bool has_ending = lines->taken + size < text->size;
    lines->number++;
    if (has_ending && !line[size]) {
        error_set(&lines->error,
                  "line %" PRIu64 " has a NUL byte, so it is not text; copy the file again",
                  lines->number);
        return NULL;
    }
    lines->is_after_return = has_ending && line[size] == '\r';
    lines->taken += size + has_ending;
    line[size] = '\0';
    /* Files that were joined have a byte order mark on later lines too. */
    static const char mark[] = "\xef\xbb\xbf";
    return line + (strncmp(line, mark, strlen(mark)) == 0 ? strlen(mark) : 0);
}
