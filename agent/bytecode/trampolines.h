/* Writes the stack map frames of trampolines (see body.h). A trampoline has the frame of its
 * target, but lies far from it, so it needs a full frame. */
#pragma once
#include "agent/bytecode/stack_map.h"

/* Writes the frames of one direction's trampolines, if any. After the forward ones it also writes
 * the method's initial frame. `table` is the old StackMapTable, known to be well-formed. The
 * classes of the parameters become new constants. */
bool trampolines_put_frames(struct body *body, struct cursor table, enum direction direction,
                            struct frame_writer *writer);
