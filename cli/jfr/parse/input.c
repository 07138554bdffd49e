#include "cli/jfr/parse/input.h"

#include "cli/jfr/parse/limits.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK_BYTES = 16384, BLOCK_COUNT = 256 };

static const char PAST_THE_END[] = "a value runs past the end of its event";

struct input_cache {
    struct slot {
        uint64_t start;
        size_t filled;
    } slots[BLOCK_COUNT];
    uint8_t blocks[BLOCK_COUNT][BLOCK_BYTES];
};

bool input_open(struct input *in, int fd) {
    *in = (struct input){.fd = fd, .cache = calloc(1, sizeof *in->cache)};
    if (in->cache)
        input_refresh(in);
    return in->cache != NULL;
}

void input_close(struct input *in) { free(in->cache); }

/* Moves the cursor, and empties the window, so that the next read refills it. */
static void place(struct input *in, uint64_t offset) {
    in->at = in->end = in->cache->blocks[0];
    in->end_offset = offset;
}

static struct slot *slot_of(const struct input *in, uint64_t offset) {
    return &in->cache->slots[offset / BLOCK_BYTES % BLOCK_COUNT];
}

static bool holds(const struct slot *slot, uint64_t offset) {
    return offset - slot->start < slot->filled;
}

/* Points the window at `offset`, which must be cached. */
static void take_block(struct input *in, uint64_t offset) {
    const struct slot *slot = slot_of(in, offset);
    const uint8_t *block = in->cache->blocks[slot - in->cache->slots];
    uint64_t end = slot->start + slot->filled;
    in->end_offset = end < in->limit ? end : in->limit;
    in->at = block + (offset - slot->start);
    in->end = block + (in->end_offset - slot->start);
}

void input_refresh(struct input *in) {
    struct stat status;
    if (fstat(in->fd, &status) == 0)
        in->size = (uint64_t)status.st_size;
    memset(in->cache->slots, 0, sizeof in->cache->slots);
    input_seek(in, 0, 0);
}

void input_seek(struct input *in, uint64_t offset, uint64_t limit) {
    in->spent += input_tell(in) - in->sought;
    in->limit = limit < in->size ? limit : in->size;
    in->sought = offset < in->limit ? offset : in->limit;
    in->fault = NULL;
    place(in, in->sought);
    if (in->sought < in->limit && holds(slot_of(in, in->sought), in->sought))
        take_block(in, in->sought);
}

bool input_fail(struct input *in, const char *fault) {
    if (!in->fault)
        in->fault = fault;
    in->limit = input_tell(in);
    place(in, in->limit);
    return false;
}

bool input_exhausted(const struct input *in) {
    const uint64_t allowance = 64 << 20; /* So that small files are searched to the end. */
    return in->spent > allowance + in->size * LIMIT_REREADS;
}

bool input_refill(struct input *in) {
    uint64_t offset = in->end_offset, start = offset - offset % BLOCK_BYTES;
    if (offset >= in->limit)
        return input_fail(in, PAST_THE_END);
    struct slot *slot = slot_of(in, offset);
    if (!holds(slot, offset)) {
        uint8_t *block = in->cache->blocks[slot - in->cache->slots];
        ssize_t count = pread(in->fd, block, BLOCK_BYTES, (off_t)start);
        if (count < 0)
            in->error = errno;
        *slot = (struct slot){start, count < 0 ? 0 : (size_t)count};
        if (!holds(slot, offset)) {
            in->size = offset;
            return input_fail(in, "the file shrank while it was read");
        }
    }
    take_block(in, offset);
    return true;
}

uint64_t input_varint_slowly(struct input *in) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 56; shift += 7) {
        uint8_t byte = input_byte(in);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return in->fault ? 0 : value;
    }
    value |= (uint64_t)input_byte(in) << 56;
    return in->fault ? 0 : value;
}

uint64_t input_count(struct input *in) {
    uint64_t count = input_varint(in);
    if (count <= in->limit - input_tell(in))
        return count;
    input_fail(in, "a count exceeds the limit set by its event's size");
    return 0;
}

void input_skip(struct input *in, uint64_t count) {
    if (count <= (uint64_t)(in->end - in->at)) {
        in->at += count;
    } else if (count <= in->limit - input_tell(in)) {
        place(in, input_tell(in) + count);
        in->sought += count; /* Skipped bytes do not count as work. */
    } else {
        input_fail(in, PAST_THE_END);
    }
}

bool input_copy(struct input *in, void *out, size_t count) {
    for (uint8_t *to = out; count > 0;) {
        if (in->at == in->end && !input_refill(in))
            return false;
        size_t part = (size_t)(in->end - in->at) < count ? (size_t)(in->end - in->at) : count;
        memcpy(to, in->at, part);
        in->at += part;
        to += part;
        count -= part;
    }
    return true;
}
