/* Reads a text file line by line, as editors and shells save it: in UTF-8 or, with a byte order
 * mark, in UTF-16, and with lines that end in LF, CRLF or CR. */
#pragma once
#include "common/buffer.h"
#include "common/error.h"
#include <stdio.h>

struct text_lines {
    uint64_t number;    /* Of the line that was returned last, from 1. */
    struct error error; /* Not empty if the lines ended early. */

    FILE *file;
    bool is_utf16, is_big_endian, is_after_return;
    struct buffer raw, text;
    size_t taken; /* The bytes of `text` that have been returned. */
};

bool text_lines_is_utf16(const uint8_t *start, size_t count);

/* Reads from the file's start. Always call text_lines_close, which leaves the file open. */
void text_lines_open(struct text_lines *lines, FILE *file);
void text_lines_close(struct text_lines *lines);

/* Returns the next line without its ending, or NULL. The caller may change it until the next
 * call. */
char *text_lines_next(struct text_lines *lines);
