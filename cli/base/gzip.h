/* Compresses what is appended to a buffer, and writes it to a stream, whose owner checks that. */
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

/* Call it now and then: it takes what is pending, if that is much. */
void gzip_drain(struct gzip *gzip);

/* Returns false if memory ran out at any time. */
bool gzip_close(struct gzip *gzip);
