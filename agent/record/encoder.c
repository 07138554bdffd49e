#include "agent/record/encoder.h"

#include "agent/base/clock.h"
#include "agent/base/pages.h"
#include "agent/hotspot/jvm.h"
#include "agent/model/tags.h"
#include "agent/sampling/thread_discovery.h"
#include "agent/symbols/system_calls.h"
#include "agent/symbols/vm_tags.h"
#include "common/hash.h"
#include "common/jfr/encode.h"
#include <inttypes.h>
#include <stdlib.h>

enum {
    SEED_CAPTURED_STACK = 64,
    SEED_VIRTUAL_THREAD,
    SEED_ENDED_THREAD,
    VM_TAG_BITS = 4,
    TID_LIMIT = 1 << 22 /* Linux gives out no higher thread id. */
};

struct encoded_thread {
    uint64_t id, name_hash;
    unsigned chunk; /* The last chunk whose pools have this thread. */
    /* The last flush in which the pool entry, and `is_selected`, were brought up to date. */
    unsigned named_flush, checked_flush;
    bool is_java, was_java_when_checked; /* In named_flush and in checked_flush. */
    bool is_selected;
    uint8_t vm_tag;
};

bool encoder_open(struct encoder *encoder, const struct options *options,
                  struct symbol_cache *symbols) {
    encoder->options = options;
    encoder->symbols = symbols;
    encoder->origin = encoder->history_start = now();
    encoder->threads = calloc(threads_capacity(), sizeof *encoder->threads);
    encoder->tids_used = pages_map(TID_LIMIT / 8);
    return encoder->threads && encoder->tids_used;
}

void encoder_begin_chunk(struct encoder *encoder) {
    pools_end_chunk(&encoder->pools);
    buffer_free(&encoder->events);
    encoder->chunk++;
}

void encoder_close(struct encoder *encoder) {
    encoder_begin_chunk(encoder);
    pools_free(&encoder->pools);
    buffer_free(&encoder->scratch);
    free(encoder->threads);
    pages_unmap(encoder->tids_used, TID_LIMIT / 8);
}

size_t encoder_chunk_memory(const struct encoder *encoder) {
    return pools_memory(&encoder->pools) + encoder->events.capacity + encoder->scratch.capacity;
}

size_t encoder_bytes_per_thread(void) { return sizeof(struct encoded_thread); }

int64_t encoder_ticks(const struct encoder *encoder, int64_t time) {
    return max_i64(time - encoder->origin, 0);
}

bool encoder_needs_name(const struct encoder *encoder, uint32_t thread) {
    const struct encoded_thread *known = &encoder->threads[thread];
    return known->named_flush != encoder->flush && known->checked_flush != encoder->flush;
}

void encoder_forget_thread(struct encoder *encoder, uint32_t thread) {
    encoder->threads[thread] = (struct encoded_thread){0};
}

/* A thread's name is read once in each flush, and again when it has become a Java thread. */
bool encoder_selects(struct encoder *encoder, uint32_t thread) {
    if (!encoder->options->thread[0])
        return true;
    struct encoded_thread *known = &encoder->threads[thread];
    const struct thread *entry = threads_at(thread);
    if (known->checked_flush != encoder->flush ||
        known->was_java_when_checked != (entry->object != NULL)) {
        char name[THREAD_NAME_SIZE];
        known->was_java_when_checked = thread_discovery_name(entry, name, &(int64_t){0});
        known->is_selected = options_select_thread(encoder->options, name);
        known->checked_flush = encoder->flush;
    }
    return known->is_selected;
}

/* Some viewers show a thread's pool id as its tid, so the id is the tid whenever that is free. */
static uint64_t new_thread_id(struct encoder *encoder, pid_t tid) {
    uint8_t *byte = &encoder->tids_used[tid % TID_LIMIT / 8], bit = (uint8_t)(1U << tid % 8);
    if (tid >= TID_LIMIT || (*byte & bit))
        return TID_LIMIT + encoder->pools.of[POOL_THREAD].last_id++;
    *byte |= bit;
    return (uint64_t)tid;
}

static void put_thread(struct buffer *out, const char *name, pid_t tid, bool is_java,
                       int64_t number) {
    jfr_put_string(out, name);
    jfr_put(out, (uint64_t)tid);
    jfr_put_string(out, is_java ? name : NULL);
    jfr_put(out, (uint64_t)number);
    jfr_put(out, 0);
    jfr_put(out, false);
}

/* A thread that has been renamed gets a new entry. */
static void update_thread(struct encoder *encoder, const struct thread *entry,
                          struct encoded_thread *known, enum vm_tag stack_tag) {
    char name[THREAD_NAME_SIZE];
    int64_t number;
    bool is_java = known->is_java = thread_discovery_name(entry, name, &number);
    known->named_flush = encoder->flush;
    known->vm_tag = is_java ? VM_TAG_COUNT : vm_tag_of_thread(name);
    /* JDK 8 gives the kernel no names, so its own threads all have the launcher's. */
    if (!is_java && strcmp(name, "java") == 0 && (stack_tag == VM_GC || stack_tag == VM_JIT))
        snprintf(name, sizeof name, "%s", stack_tag == VM_GC ? "GC thread" : "JIT thread");

    uint64_t name_hash = hash_bytes(is_java, name, strlen(name));
    if (!known->id || name_hash != known->name_hash)
        known->id = new_thread_id(encoder, entry->tid);
    else if (known->chunk == encoder->chunk)
        return;
    known->name_hash = name_hash;
    known->chunk = encoder->chunk;
    put_thread(pools_add_as(&encoder->pools, POOL_THREAD, known->id), name, entry->tid, is_java,
               number);
}

uint64_t encoder_thread(struct encoder *encoder, uint32_t thread, enum vm_tag *vm_tag) {
    struct encoded_thread *known = &encoder->threads[thread];
    const struct thread *entry = threads_at(thread);
    if (known->named_flush != encoder->flush || known->is_java != (entry->object != NULL))
        update_thread(encoder, entry, known, *vm_tag);
    if (*vm_tag == VM_TAG_COUNT)
        *vm_tag = known->vm_tag;
    return known->id;
}

static uint64_t add_virtual_thread(struct encoder *encoder, const struct virtual_thread *mounted) {
    struct pools *pools = &encoder->pools;
    uint64_t key = hash_bytes(hash_word(SEED_VIRTUAL_THREAD, (uint64_t)mounted->id), mounted->name,
                              mounted->name_length * sizeof *mounted->name);
    uint64_t id = map_get(&pools->known, key);
    if (id)
        return id;
    id = TID_LIMIT + pools->of[POOL_THREAD].last_id++;
    struct buffer *out = pools_add_as(pools, POOL_THREAD, id);
    jfr_put_string(out, NULL);
    jfr_put(out, 0);
    jfr_put_utf16(out, mounted->name, mounted->name_length);
    jfr_put(out, (uint64_t)mounted->id);
    jfr_put(out, 0);
    jfr_put(out, true);
    return pools_remember(pools, key, id);
}

uint64_t encoder_virtual_thread(struct encoder *encoder, const struct sample *sample) {
    return sample->is_virtual ? add_virtual_thread(encoder, sample_virtual_thread(sample)) : 0;
}

static bool has_its_entry(const struct thread_ref *ref) {
    const struct thread *entry = threads_at(ref->index);
    return ref->tid && entry->tid == ref->tid && (entry->object || entry->java_thread);
}

uint64_t encoder_thread_ref(struct encoder *encoder, const struct thread_ref *ref) {
    if (!ref->tid)
        return ref->id ? add_virtual_thread(encoder, &ref->virtual) : 0;
    if (has_its_entry(ref))
        return encoder_thread(encoder, ref->index, &(enum vm_tag){VM_TAG_COUNT});
    struct pools *pools = &encoder->pools;
    uint64_t key = hash_word(hash_word(SEED_ENDED_THREAD, (uint64_t)ref->id), (uint64_t)ref->tid);
    uint64_t id = map_get(&pools->known, key);
    if (id)
        return id;
    id = new_thread_id(encoder, ref->tid);
    put_thread(pools_add_as(pools, POOL_THREAD, id), ref->name, ref->tid, true, ref->id);
    return pools_remember(pools, key, id);
}

struct event_context encoder_context(struct encoder *encoder, const struct context *context) {
    struct pools *pools = &encoder->pools;
    struct event_context ids = {.tag = context->tag ? pools_symbol(pools, tags_name(context->tag))
                                                    : 0};
    if (context_has_span(context)) {
        char trace[33], span[17];
        snprintf(trace, sizeof trace, "%016" PRIx64 "%016" PRIx64, context->span[0],
                 context->span[1]);
        snprintf(span, sizeof span, "%016" PRIx64, context->span[2]);
        ids.trace = pools_symbol(pools, trace);
        ids.span = pools_symbol(pools, span);
    }
    return ids;
}

struct event_io encoder_io(struct encoder *encoder, struct io_wait io) {
    struct pools *pools = &encoder->pools;
    char name[32];
    if (io.call >= IO_FIRST_CALL)
        system_calls_name(io.call - IO_FIRST_CALL, name, sizeof name);
    static const char *const others[IO_FIRST_CALL] = {[IO_CALL_HIDDEN] = SYSTEM_CALL_HIDDEN,
                                                      [IO_CALL_NONE] = SYSTEM_CALL_NONE,
                                                      [IO_CALL_UNMOUNTED] = SYSTEM_CALL_UNMOUNTED};
    const char *call = io.call < IO_FIRST_CALL ? others[io.call] : name;
    return (struct event_io){
        pools_symbol(pools, call), pools_symbol(pools, io_descriptor_name(io.descriptor)),
        pools_symbol(pools, encoder->options->targets ? io_targets_name(io.target) : NULL)};
}

/* A stack as one consumer gets it: the first `kept` frames, and a marker if it is truncated. */
struct stack_view {
    const uint64_t *frames;
    uint32_t kept;
    bool is_truncated;
};

/* A walk keeps `depth` frames, and may add a marker for the missing root to those. */
static struct stack_view view_stack(const struct sample *sample, int64_t depth) {
    uint32_t count = sample->frame_count;
    bool is_too_deep = count - (count && frame_marks_cut(sample->frames[count - 1])) > depth;
    return (struct stack_view){sample->frames, is_too_deep ? (uint32_t)depth : count, is_too_deep};
}

static uint64_t frame_at(struct stack_view view, uint32_t index) {
    return index < view.kept ? view.frames[index] : frame_make(KIND_MARKER, MARKER_TRUNCATED);
}

/* Writes the frames to encoder->scratch, and returns their number. The helper class of `calls` is
 * left out, with everything that it calls. Among the native frames at the leaf, the tagged one
 * nearest the root sets *vm_tag, since the frames above it work on its behalf. */
static uint32_t encode_frames(struct encoder *encoder, struct stack_view view,
                              enum vm_tag *vm_tag) {
    struct buffer *out = &encoder->scratch;
    uint32_t count = 0;
    bool at_leaf = true;
    buffer_clear(out);
    for (uint32_t i = 0; i < view.kept + view.is_truncated; i++) {
        uint64_t captured = frame_at(view, i);
        struct named_frame frame =
            frame_names_of_frame(&encoder->pools, encoder->symbols, captured);
        at_leaf = at_leaf && !frame_is_java(captured);
        if (frame.is_hidden && frame_is_java(captured))
            out->size = count = 0;
        if (frame.is_hidden)
            continue;
        jfr_put(out, frame.method);
        jfr_put_int(out, frame.line);
        jfr_put_int(out, frame.index);
        jfr_put(out, frame.type);
        count++;
        if (at_leaf && frame.vm_tag != VM_TAG_COUNT && *vm_tag != VM_AGENT)
            *vm_tag = frame.vm_tag;
    }
    return count;
}

/* Returns the id, shifted to make room for the enum vm_tag. */
static uint64_t add_stack(struct encoder *encoder, struct stack_view view) {
    struct pools *pools = &encoder->pools;
    enum vm_tag vm_tag = VM_TAG_COUNT;
    uint32_t count = encode_frames(encoder, view, &vm_tag);
    const struct buffer *bytes = &encoder->scratch;
    pools->failed |= bytes->failed;
    uint64_t key = hash_bytes(POOL_STACK, bytes->data, bytes->size);
    uint64_t id = map_get(&pools->known, key);
    if (!id) {
        struct buffer *out = pools_add(pools, POOL_STACK, &id);
        jfr_put(out, count && frame_marks_cut(frame_at(view, view.kept + view.is_truncated - 1)));
        jfr_put(out, count);
        buffer_append(out, bytes->data, bytes->size);
        pools_remember(pools, key, id);
    }
    return id << VM_TAG_BITS | vm_tag;
}

/* Stacks are compared by 64-bit hashes alone. There are two: one of the captured frames, for speed,
 * and one of their encoding, since different addresses can have the same names. */
struct encoded_stack encoder_stack(struct encoder *encoder, const struct sample *sample) {
    struct stack_view view = view_stack(sample, encoder->options->depth);
    uint64_t key = hash_bytes(SEED_CAPTURED_STACK, view.frames, view.kept * sizeof *view.frames) +
                   view.is_truncated;
    uint64_t entry = map_get(&encoder->pools.known, key);
    if (!entry)
        entry = pools_remember(&encoder->pools, key, add_stack(encoder, view));
    return (struct encoded_stack){entry >> VM_TAG_BITS, entry & ((1U << VM_TAG_BITS) - 1),
                                  view.is_truncated};
}

struct sample_event encoder_describe(struct encoder *encoder, const struct sample *sample) {
    struct sample_event event = {.ticks = encoder_ticks(encoder, sample->time),
                                 .weight = sample->weight,
                                 .virtual_thread = encoder_virtual_thread(encoder, sample),
                                 .context = encoder_context(encoder, &sample->context)};
    event.span = encoder_ticks(encoder, sample->time + sample->span) - event.ticks;
    if (event.span < sample->span)
        event.weight = sample->weight / sample->span * event.span;
    if (sample->frame_count)
        event.stack = encoder_stack(encoder, sample).id;
    if (sample->has_class && !sample->is_text) {
        char name[CLASS_NAME_SIZE];
        stpcpy(name, sample_class_name(sample));
        jvm_to_standard_utf8(name);
        event.object_class = frame_names_of_class(&encoder->pools, name);
    }
    return event;
}

/* Each UTF-16 unit is written as the JVM's modified UTF-8 has it. */
static bool selects_virtual(const struct encoder *encoder, const struct virtual_thread *thread) {
    char name[3 * VIRTUAL_NAME_LENGTH + 1], *end = name;
    for (unsigned i = 0; i < thread->name_length; i++) {
        unsigned unit = thread->name[i];
        if (unit >= 0x800)
            *end++ = (char)(0xe0 | unit >> 12);
        if (unit >= 0x80)
            *end++ = (char)(unit >= 0x800 ? 0x80 | (unit >> 6 & 0x3f) : 0xc0 | unit >> 6);
        *end++ = (char)(unit >= 0x80 ? 0x80 | (unit & 0x3f) : unit);
    }
    *end = '\0';
    jvm_to_standard_utf8(name);
    return options_select_thread(encoder->options, name);
}

bool encoder_selects_ref(struct encoder *encoder, const struct thread_ref *ref) {
    if (ref->is_mounted || has_its_entry(ref))
        return encoder_selects(encoder, ref->index);
    return ref->tid ? options_select_thread(encoder->options, ref->name)
                    : selects_virtual(encoder, &ref->virtual);
}

bool encoder_selects_sample(struct encoder *encoder, const struct sample *sample) {
    if (!sample->is_unmounted)
        return encoder_selects(encoder, sample->thread);
    return !encoder->options->thread[0] || selects_virtual(encoder, sample_virtual_thread(sample));
}

bool encoder_describe_with_thread(struct encoder *encoder, const struct sample *sample,
                                  struct sample_event *event) {
    if (!encoder_selects_sample(encoder, sample))
        return false;
    *event = encoder_describe(encoder, sample);
    event->thread = sample->is_unmounted
                        ? event->virtual_thread
                        : encoder_thread(encoder, sample->thread, &(enum vm_tag){VM_TAG_COUNT});
    return true;
}
