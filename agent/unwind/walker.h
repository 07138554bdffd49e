/* The state of one stack walk. walk.c starts and finishes a walk, and walker.c takes it from frame
 * to frame. No other file needs this header. Signal-safe. */
#pragma once
#include "agent/unwind/attribution.h"
#include "agent/unwind/emulation.h"
#include "agent/unwind/java_frames.h"
#include "agent/unwind/stack_chunks.h"
#include "agent/unwind/unwind_rule.h"
#include "agent/unwind/walk.h"

/* What kind of address the walk's pc is, which says how much is known of the frame. */
enum pc_kind {
    PC_INTERRUPTED, /* Any instruction: the frame can be in any state. */
    PC_AFTER_CALL,  /* A return address, but the frame may have extra words pushed. */
    PC_WALKABLE,    /* A return address that the JVM can walk: the frame is complete. */
};

struct walker {
    _Alignas(ARCH_STACK_ALIGNMENT) uint8_t spare_stack[RULE_STACK_SIZE];
    void *java_frames_memory;
    struct java_frames *java;
    struct frames frames;
    struct emulation emulation;
    struct attribution_cache attributions;

    const ucontext_t *context; /* Of the signal, or NULL. */
    struct stack stack;
    struct position at;
    struct position anchor; /* The next Java frame beneath native ones; its sp is 0 if unknown. */
    struct module module;   /* That of the last native frame. */
    struct yield yield;
    struct walk_result result;
    enum pc_kind pc_kind;
    unsigned depth;
    /* The frame count at the oldest Java frame, while only the JVM's start-up frames lie beneath
     * it; else 0. */
    unsigned java_root;
    bool has_registers; /* Whether emulation.registers are valid at this position. */
    bool checked_deopt, ended;
};

static inline void walker_add_marker(struct walker *walker, enum marker marker) {
    frames_add(&walker->frames, frame_make(KIND_MARKER, marker));
    if (marker < walker->result.flaw && marker != MARKER_UNKNOWN)
        walker->result.flaw = marker;
}

static inline void walker_move(struct walker *walker, struct position to, enum pc_kind pc_kind) {
    walker->at = to;
    walker->pc_kind = pc_kind;
    walker->has_registers = false;
}

static inline void walker_move_to_anchor(struct walker *walker) {
    walker_move(walker, walker->anchor, PC_WALKABLE);
    walker->anchor.sp = 0;
}

/* Adds the frames at the walk's position, and moves to their caller or sets `ended`. */
void walker_step(struct walker *walker);

/* For a frame whose caller cannot be found. If there is a frame anchor, the walk resumes there,
 * past the missing frames. Otherwise it ends with `reason` as its marker. */
void walker_give_up(struct walker *walker, enum marker reason);
