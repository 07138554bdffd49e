#include "cli/base/gzip.h"

enum { BLOCK_BYTES = 1 << 16, WITH_GZIP_HEADER = 16, MEMORY_LEVEL = 8 };

void gzip_open(struct gzip *gzip, FILE *out) {
    *gzip = (struct gzip){.out = out};
    gzip->pending.failed =
        deflateInit2(&gzip->stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + WITH_GZIP_HEADER,
                     MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK;
}

static void compress_pending(struct gzip *gzip, int flush) {
    z_stream *stream = &gzip->stream;
    stream->next_in = gzip->pending.data;
    stream->avail_in = (uInt)gzip->pending.size;
    for (bool is_full = !gzip->pending.failed; is_full; is_full = stream->avail_out == 0) {
        uint8_t block[BLOCK_BYTES];
        stream->next_out = block;
        stream->avail_out = sizeof block;
        deflate(stream, flush);
        fwrite(block, 1, sizeof block - stream->avail_out, gzip->out);
    }
    gzip->pending.size = 0;
}

void gzip_drain(struct gzip *gzip) {
    if (gzip->pending.size >= BLOCK_BYTES)
        compress_pending(gzip, Z_NO_FLUSH);
}

bool gzip_close(struct gzip *gzip) {
    compress_pending(gzip, Z_FINISH);
    bool fits = !gzip->pending.failed;
    deflateEnd(&gzip->stream);
    buffer_free(&gzip->pending);
    return fits;
}
