/* The types of a method's local variables. A stack map frame is stored as its difference from the
 * one before, so they are found by replaying the table, starting from the method's descriptor. */
#pragma once
#include "agent/bytecode/stack_map.h"

/* Without a limit, thousands of full frames with thousands of locals each could take gigabytes. */
enum { FRAME_BYTES_MAX = 1 << 22 };

struct locals {
    struct buffer bytes; /* Encoded as in a full frame. */
    unsigned count, capacity;
    struct local {
        /* For the first N locals: their length in bytes, their slots, and how many are
         * uninitialized. */
        uint32_t end, slots, uninitialized;
    } first[];
};

/* Gives the locals on entry. The classes of the parameters become new constants. Returns NULL if
 * the body is refused or out of memory. */
struct locals *locals_open(struct body *body);

/* Frees them, and tells the body if memory ran out. Accepts NULL. */
void locals_close(struct body *body, struct locals *locals);

/* Moves on to the next frame. Returns false if that is malformed, or when out of memory. */
bool locals_apply(struct locals *locals, const struct frame *frame);

/* An upper bound on the objects, in the locals and on that stack, whose constructor has not been
 * called yet. */
int64_t locals_count_uninitialized(const struct locals *locals, struct type_list stack);

/* What the instruction adds to that number. */
int locals_change_in_uninitialized(const struct body *body, const struct instruction *instruction);

/* Whether `this` is uninitialized on entry. */
bool locals_start_uninitialized(const struct body *body);
