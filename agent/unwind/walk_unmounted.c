#include "agent/unwind/walk_unmounted.h"

#include "agent/hotspot/continuation.h"
#include "agent/hotspot/virtual_thread.h"
#include "agent/unwind/walker.h"

static void add_frames(struct walker *walker, struct continuation_reader *source, bool is_new) {
    walker->frames.count = 0;
    walker->java = java_frames_begin(walker->java_frames_memory, &walker->frames);
    java_frames_decode_rest(walker->java);
    bool is_whole = is_new || stack_chunks_add_all(walker->java, source, walker->depth);
    if (is_new)
        java_frames_add_partial(walker->java, KIND_INTERPRETED, continuation_root_method());
    java_frames_finish(walker->java, 0, NULL);
    walker->result.has_new_method = java_frames_has_new_method(walker->java);
    if (walker->frames.count > walker->depth) {
        walker->frames.count = walker->depth;
        walker_add_marker(walker, MARKER_TRUNCATED);
    } else if (!is_whole) {
        walker_add_marker(walker, MARKER_VIRTUAL);
    }
}

/* A thread can run and come back to the same state, so its frames are compared too. */
bool walk_unmounted(struct walker *walker, struct heap_reader *heap, uintptr_t thread,
                    struct walk_result *result) {
    struct unmounted read;
    if (!virtual_thread_read(heap, thread, &read))
        return false;
    walker->result = (struct walk_result){.frames = walker->frames.words,
                                          .vm_tag = VM_RUNTIME,
                                          .method = HEALTH_walkedFromOutside,
                                          .flaw = MARKER_NONE};
    struct continuation_reader source = {.heap = *heap, .continuation = read.continuation};
    uint64_t before = stack_chunks_signature(&source, NULL, UINT32_MAX).hash;
    add_frames(walker, &source, read.is_new);
    bool is_same = stack_chunks_signature(&source, NULL, UINT32_MAX).hash == before &&
                   heap_is_valid(&source.heap);
    continuation_read_identity(heap, thread, &walker->result.mounted);
    walker->result.count = walker->frames.count;
    *result = walker->result;
    return is_same && virtual_thread_is_unchanged(thread, &read);
}
