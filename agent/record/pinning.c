#include "agent/record/pinning.h"

#include "agent/hotspot/continuation.h"
#include "agent/hotspot/method.h"
#include "agent/hotspot/method_code.h"
#include "agent/hotspot/method_handle.h"
#include "agent/hotspot/virtual_thread.h"
#include <stdlib.h>

struct pin {
    uint32_t frame; /* An index. */
    enum marker reason;
};

static bool holds_monitor(uintptr_t method, int bci) {
    return method_names(method).modifiers & METHOD_SYNCHRONIZED ||
           method_code_is_in_synchronized(method, bci);
}

/* The innermost frame that the JVM cannot move to the heap. */
static struct pin find_pinning_frame(const struct sample *sample, uint32_t innermost) {
    bool monitors_pin = !virtual_thread_unmounts_with_monitors(), was_called_from_native = false;
    for (uint32_t i = innermost; i < sample->frame_count; i++) {
        uint64_t frame = sample->frames[i];
        if (!frame_is_java(frame)) {
            was_called_from_native |= frame_is_native(frame);
            continue;
        }
        uintptr_t method = method_handle_resolve_frame(frame);
        struct method_names names = method_names(method);
        if (continuation_is_root(method))
            break;
        if (was_called_from_native || (i > innermost && names.modifiers & METHOD_NATIVE))
            return (struct pin){i, MARKER_PINNED_NATIVE};
        if (method_symbol_starts_with(names.name, "<clinit>"))
            return (struct pin){i, MARKER_PINNED_CLASS};
        if (monitors_pin && holds_monitor(method, frame_bci(frame)))
            return (struct pin){i, MARKER_PINNED_MONITOR};
    }
    return (struct pin){innermost, MARKER_PINNED};
}

static struct pin find_pin(const struct sample *sample, uint32_t innermost) {
    if (sample->state == STATE_IN_NATIVE)
        return (struct pin){innermost, MARKER_PINNED_NATIVE};
    /* The JVM waits on a class's own monitor while another thread initialises the class. */
    uintptr_t method = method_handle_resolve_frame(sample->frames[innermost]);
    if (sample->state == STATE_OBJECT_WAIT &&
        !method_symbol_starts_with(method_names(method).name, "wait"))
        return (struct pin){innermost, MARKER_PINNED_CLASS};
    return find_pinning_frame(sample, innermost);
}

/* A thread that lacks a CPU or stands at a safepoint would hold its carrier in any case. */
struct sample *pinning_mark(const struct sample *sample) {
    if (!sample->is_virtual || sample->is_unmounted || sample->state == STATE_RUNNING ||
        sample->state == STATE_WAITING_FOR_CPU || sample->state == STATE_OTHER)
        return NULL;
    uint32_t count = sample->frame_count, innermost = frame_innermost_java(sample->frames, count);
    struct sample *copy =
        innermost < count ? malloc(sizeof *copy + (count + 1) * sizeof *copy->frames) : NULL;
    if (!copy)
        return NULL;
    struct pin pin = find_pin(sample, innermost);
    *copy = (struct sample){.frame_count = count + 1};
    memcpy(copy->frames, sample->frames, pin.frame * sizeof *copy->frames);
    copy->frames[pin.frame] = frame_make(KIND_MARKER, pin.reason);
    memcpy(copy->frames + pin.frame + 1, sample->frames + pin.frame,
           (count - pin.frame) * sizeof *copy->frames);
    return copy;
}
