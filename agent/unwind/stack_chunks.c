#include "agent/unwind/stack_chunks.h"

#include "agent/arch/frame_link.h"
#include "agent/hotspot/method.h"
#include "agent/unwind/stack.h"

enum { WORD = sizeof(uintptr_t), MAX_CHUNKS = 1 << 16 };

struct reader {
    struct java_frames *java;
    uintptr_t sp;          /* The sp of the next frame to read. */
    uintptr_t compiled_sp; /* The same, before an interpreted callee's locals were added. */
    uintptr_t end, last_method;
};

/* In a chunk, a frame's pointers into the stack are stored as a number of words from a base. */
static uintptr_t relative(uintptr_t base, uintptr_t slot) { return base + safe_fetch(slot) * WORD; }

static uintptr_t interpreted_fp(const struct reader *reader) {
    uintptr_t link = reader->sp + ARCH_LINK_SLOT;
    return relative(link, link);
}

static void step_over_interpreted(struct reader *reader, uintptr_t fp) {
    bool is_oldest = relative(fp, fp + ARCH_LOCALS_SLOT) + WORD >= reader->end;
    reader->sp = is_oldest ? reader->end : fp + ARCH_FRAME_TOP;
    reader->compiled_sp = relative(fp, fp + ARCH_SENDER_SP_SLOT);
}

static void step_over_compiled(struct reader *reader, uintptr_t frame_size) {
    reader->sp = reader->compiled_sp += frame_size;
    if (reader->sp >= reader->end + ARCH_LINK_SLOT)
        reader->sp = reader->end;
}

static bool read_interpreted(struct reader *reader) {
    struct position at = {.sp = reader->sp, .fp = interpreted_fp(reader)};
    struct stack chunk = {reader->sp, reader->end, 0};
    int bci;
    if (!stack_read_interpreted(&chunk, at, &reader->last_method, &bci))
        return false;
    java_frames_add_interpreted(reader->java, at, reader->last_method, bci);
    step_over_interpreted(reader, at.fp);
    return true;
}

static bool read_compiled(struct reader *reader, const struct blob *blob, uintptr_t pc) {
    if (!blob->frame_size || reader->compiled_sp < reader->sp)
        return false;
    if (blob->kind != BLOB_STUB) {
        struct position at = {code_original_pc(blob, pc, reader->compiled_sp) - 1,
                              reader->compiled_sp, 0};
        if (!java_frames_add_cached(reader->java, blob, at)) {
            if (blob->kind == BLOB_METHOD && !stack_can_return_to(blob, at.pc + 1))
                return false;
            java_frames_add_compiled(reader->java, blob, at);
        }
        reader->last_method = code_method(blob);
    }
    step_over_compiled(reader, blob->frame_size);
    return true;
}

static bool read_frame(struct reader *reader) {
    uintptr_t pc = frame_link_pc(reader->sp);
    struct blob blob;
    if (!code_find(pc, &blob))
        return false;
    return blob.kind == BLOB_INTERPRETER ? read_interpreted(reader)
                                         : read_compiled(reader, &blob, pc);
}

bool stack_chunks_add_all(struct java_frames *java, struct continuation_reader *source,
                          unsigned depth) {
    struct reader reader = {.java = java};
    struct chunk chunk = continuation_first_chunk(source);
    for (int i = 0; i < MAX_CHUNKS && heap_is_object(chunk.object); i++) {
        reader.sp = reader.compiled_sp = chunk.sp;
        reader.end = chunk.end;
        while (reader.sp < reader.end) {
            if (java_frames_count(java) > depth)
                return true;
            if (!read_frame(&reader))
                return false;
        }
        chunk = continuation_next_chunk(source, chunk);
    }
    return !chunk.object && continuation_is_root(reader.last_method);
}

/* Whether a yield is under way that has copied the stack to the heap already. */
static bool has_copied_stack(uintptr_t thread, struct yield yield) {
    struct continuation_reader source;
    for (int i = 0; yield.pc && i < HEAP_ATTEMPTS && continuation_begin_reading(&source, thread);
         i++) {
        struct chunk chunk = continuation_first_chunk(&source);
        bool has_caller_on_top = chunk.sp < chunk.end && frame_link_pc(chunk.sp) == yield.pc;
        if (continuation_is_reading_valid(&source))
            return has_caller_on_top;
    }
    return false;
}

bool stack_chunks_add(struct java_frames *java, uintptr_t thread, struct yield yield,
                      unsigned depth) {
    if (has_copied_stack(thread, yield))
        java_frames_rewind(java, yield.count);
    unsigned first = java_frames_count(java);
    struct continuation_reader source;
    for (int i = 0; i < HEAP_ATTEMPTS && continuation_begin_reading(&source, thread); i++) {
        bool is_whole = stack_chunks_add_all(java, &source, depth);
        bool is_valid = continuation_is_reading_valid(&source);
        if (is_whole && is_valid)
            return true;
        java_frames_rewind(java, first);
        if (is_valid)
            break;
    }
    return false;
}

enum { INTERPRETED = 1 /* No frame has this size. */ };

/* The size of the frame that resumes at pc, or INTERPRETED; 0 if there can be no such frame. */
static uintptr_t frame_size_at(struct frame_sizes *cache, uintptr_t pc) {
    struct frame_size *entry = cache ? &cache->of[hash_word(0, pc) % FRAME_SIZES] : NULL;
    if (entry && entry->pc == pc)
        return entry->size;
    struct blob blob;
    if (!code_find(pc, &blob))
        return 0;
    uintptr_t size = blob.kind == BLOB_INTERPRETER ? INTERPRETED : blob.frame_size;
    if (entry)
        *entry = (struct frame_size){pc, size};
    return size;
}

/* Steps over one frame, and returns the address of its machine code or bytecode; 0 on failure. */
static uintptr_t skip_frame(struct reader *reader, struct frame_sizes *cache) {
    uintptr_t sp = reader->sp, place = frame_link_pc(sp), size = frame_size_at(cache, place);
    if (size == INTERPRETED) {
        uintptr_t fp = interpreted_fp(reader);
        if (fp < sp || fp >= reader->end)
            return 0;
        place = safe_fetch(fp + ARCH_BYTECODE_SLOT) ^ safe_fetch(fp + ARCH_METHOD_SLOT) << 1;
        step_over_interpreted(reader, fp);
    } else if (size) {
        step_over_compiled(reader, size);
    }
    return reader->sp > sp ? place : 0;
}

struct stack_signature stack_chunks_signature(struct continuation_reader *source,
                                              struct frame_sizes *cache, uint32_t most_frames) {
    struct stack_signature signature = {0};
    uint32_t count = 0;
    struct chunk chunk = continuation_first_chunk(source);
    for (int i = 0; i < MAX_CHUNKS && heap_is_object(chunk.object); i++) {
        struct reader reader = {.sp = chunk.sp, .compiled_sp = chunk.sp, .end = chunk.end};
        if (!signature.size && chunk.sp < chunk.end) {
            signature.newest = chunk.sp;
            signature.size = chunk.end - chunk.sp;
        }
        while (reader.sp < reader.end) {
            uintptr_t place = skip_frame(&reader, cache);
            signature.hash = hash_word(signature.hash, place);
            signature.top = count < SIGNATURE_TOP_FRAMES ? signature.hash : signature.top;
            if (!place || ++count == most_frames)
                return signature;
        }
        chunk = continuation_next_chunk(source, chunk);
    }
    return signature;
}
