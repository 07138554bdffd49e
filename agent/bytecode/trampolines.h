/* Writes the frames of islands. An island has the frame of its target, but stands far from it, so
 * the frame is spelled out in full by adding up the table from the method's descriptor on. */
#pragma once
#include "agent/bytecode/stack_map.h"

/* Writes the frames of one direction's islands, if any, and after the forward ones the method's
 * first frame. `table` is the old StackMapTable, known to be sound. The classes of the parameters
 * go to the appendix. */
bool trampolines_put_frames(struct body *body, struct cursor table, enum direction direction,
                            struct frame_writer *writer);
