#include "common/jfr/encode.h"

#include <string.h>

/* Seven bits a byte, low ones first; the ninth byte holds eight. */
static size_t encode(uint8_t *to, uint64_t value) {
    size_t count = 0;
    for (; value >= 0x80 && count < VARINT_MAX - 1; value >>= 7)
        to[count++] = (uint8_t)(value | 0x80);
    to[count++] = (uint8_t)value;
    return count;
}

void jfr_put(struct buffer *out, uint64_t value) {
    uint8_t *room = buffer_reserve(out, VARINT_MAX);
    if (room)
        out->size += encode(room, value);
}

void jfr_put_int(struct buffer *out, int32_t value) { jfr_put(out, (uint32_t)value); }

void jfr_put_string(struct buffer *out, const char *text) {
    /* Not JFR's short form for "": async-profiler's reader refuses it in a symbol. */
    jfr_put(out, text ? STRING_UTF8 : STRING_NULL);
    if (text) {
        size_t length = strlen(text);
        jfr_put(out, length);
        buffer_append(out, text, length);
    }
}

void jfr_put_utf16(struct buffer *out, const uint16_t *text, size_t length) {
    jfr_put(out, STRING_UTF16);
    jfr_put(out, length);
    for (size_t i = 0; i < length; i++)
        jfr_put(out, text[i]);
}

size_t jfr_begin_event(struct buffer *out, enum jfr_type type) {
    size_t start = out->size;
    jfr_put(out, 0); /* One byte holds the size of most events. */
    jfr_put(out, type);
    return start;
}

void jfr_end_event(struct buffer *out, size_t start) {
    if (out->failed)
        return;
    uint8_t size[VARINT_MAX];
    size_t body = out->size - start - 1, width = 1;
    while (encode(size, body + width) > width) /* The size counts its own bytes. */
        width++;
    if (width > 1) {
        if (!buffer_reserve(out, width - 1))
            return;
        memmove(out->data + start + width, out->data + start + 1, body);
        out->size += width - 1;
    }
    memcpy(out->data + start, size, width);
}

void jfr_set_header(uint8_t to[CHUNK_HEADER_SIZE], const struct jfr_header *header) {
    static const uint8_t magic_and_version[] = {'F', 'L', 'R', 0, 0, 2, 0, 0};
    static const uint8_t finished_and_compressed[] = {0, 0, 0, 1};
    const uint64_t words[] = {
        header->size,           header->checkpoint,  header->metadata,        header->start_nanos,
        header->duration_nanos, header->start_ticks, header->ticks_per_second};
    memcpy(to, magic_and_version, sizeof magic_and_version);
    to += sizeof magic_and_version;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        for (int shift = 56; shift >= 0; shift -= 8)
            *to++ = (uint8_t)(words[i] >> shift);
    memcpy(to, finished_and_compressed, sizeof finished_and_compressed);
}

size_t jfr_begin_checkpoint(struct buffer *out, uint64_t ticks, int64_t back, size_t pool_count) {
    size_t start = jfr_begin_event(out, JFR_CHECKPOINT);
    jfr_put(out, ticks);
    jfr_put(out, 0); /* Duration */
    jfr_put(out, (uint64_t)back);
    jfr_put(out, 0); /* Flags */
    jfr_put(out, pool_count);
    return start;
}

unsigned jfr_put_fixed_pools(struct buffer *out, unsigned frame_type_count) {
    static const char *const frame_types[] = {FRAME_TYPES(SCHEMA_AS_NAME)};
    static const char *const thread_states[] = {THREAD_STATES(SCHEMA_AS_NAME)};
    static const char *const vm_tags[] = {VM_TAGS(SCHEMA_AS_NAME)};
    const struct {
        enum jfr_type type;
        unsigned count;
        const char *const *names;
    } pools[] = {
        {JFR_FRAME_TYPE, frame_type_count, frame_types},
        {JFR_THREAD_STATE, THREAD_STATE_COUNT, thread_states},
        {JFR_VM_TAG, VM_TAG_COUNT, vm_tags},
    };
    unsigned pool_count = sizeof pools / sizeof *pools;
    for (unsigned i = 0; i < pool_count; i++) {
        jfr_put(out, pools[i].type);
        jfr_put(out, pools[i].count);
        for (unsigned key = 0; key < pools[i].count; key++) {
            jfr_put(out, key);
            jfr_put_string(out, pools[i].names[key]);
        }
    }
    return pool_count;
}
