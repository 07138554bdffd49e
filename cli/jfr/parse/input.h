/* Reads a file through a small cache of blocks. Unlike mmap, this takes the same memory for any
 * file, and survives a file that shrinks while it is read. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct input {
    const uint8_t *at, *end; /* What can be read without a refill. */
    uint64_t end_offset;     /* Where `end` is in the file. */
    uint64_t limit;          /* Reading at or past this offset is a fault. */
    const char *fault;       /* The first fault since the last seek, or NULL. Reads then give 0. */
    uint64_t size;           /* Of the file, at the last input_refresh. */
    /* The last seek's offset, and the bytes read before that seek in total. */
    uint64_t sought, spent;
    int fd;
    int error; /* The errno of a failed read, or 0. */
    struct input_cache *cache;
};

/* `fd` must be a regular file, and the caller still owns it. Returns false when out of memory. */
bool input_open(struct input *in, int fd);
void input_close(struct input *in);

/* Drops the cache, and updates `size`. */
void input_refresh(struct input *in);

/* Moves the cursor, sets the limit (at most the file's size) and clears the fault. */
void input_seek(struct input *in, uint64_t offset, uint64_t limit);

/* Stops all reading until the next seek. `fault` must be a literal. Always returns false. */
bool input_fail(struct input *in, const char *fault);

/* Whether the bytes read, counting repeats, exceed LIMIT_REREADS times the file's size. The reader
 * must then give up, so that a crafted file cannot take quadratic time. */
bool input_exhausted(const struct input *in);

void input_skip(struct input *in, uint64_t count);
bool input_copy(struct input *in, void *out, size_t count);

/* The slow paths of the functions below. */
bool input_refill(struct input *in);
uint64_t input_varint_slowly(struct input *in);

static inline uint64_t input_tell(const struct input *in) {
    return in->end_offset - (uint64_t)(in->end - in->at);
}

static inline uint8_t input_byte(struct input *in) {
    return in->at < in->end || input_refill(in) ? *in->at++ : 0;
}

static inline uint64_t input_varint(struct input *in) {
    uint64_t value = 0;
    const uint8_t *at = in->at;
    for (unsigned shift = 0; shift < 56 && at < in->end; shift += 7) {
        uint8_t byte = *at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            in->at = at;
            return value;
        }
    }
    return input_varint_slowly(in);
}

/* Reads the count of items that follow. Each takes at least a byte, so a count beyond the bytes
 * left is a fault. */
uint64_t input_count(struct input *in);
