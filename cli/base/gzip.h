/* Compresses what the caller appends to `pending`, and writes it to a stream. The stream's owner
 * must check it for write errors. */
#pragma once
#include "common/buffer.h"
#include <stdio.h>
#include <zlib.h>

struct gzip {
    struct buffer pending;
    FILE *out;
    z_stream stream;
};

void gzip_open(struct gzip *gzip, FILE *out);

/* Compresses `pending` if it has grown large. Call it regularly, to bound memory. */
void gzip_drain(struct gzip *gzip);

/* Writes the rest, and frees the memory. Returns false if memory ran out at any time. */
bool gzip_close(struct gzip *gzip);
