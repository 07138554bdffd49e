/* What timing a method adds to its code and its tables. The start time is in a new local variable,
 * after all others. */
#pragma once
#include "agent/bytecode/stack_map.h"

struct timing {
    unsigned begin, end, fail; /* The helper's Methodrefs. */
    unsigned throwable;        /* A Class. */
    unsigned stack_map_name;   /* A Utf8. */
};

/* A synchronized method begins with a mark that has no effect: two sipush and a pop2. The four
 * bytes that it pushes are TIMING_MARK and the method's number. So the agent can tell from the code
 * in memory whose call a thread's wait for the monitor belongs to. */
enum { TIMING_MARK = 0x5a, TIMING_MARK_SHIFT = 24, TIMING_MARK_SIZE = 7 };

struct timing timing_add_constants(struct new_constants *constants, const char *helper_class);

/* The size of each added call, with the load or store of the start time. */
uint32_t timing_call_size(const struct body *body);

/* The size of all that is added on entry. */
uint32_t timing_entry_size(const struct body *body);

/* `call` is the 6 bytes that push the method's number and invoke the helper. */
void timing_put_entry(const struct body *body, uint32_t number, const uint8_t *call,
                      struct buffer *out);
void timing_put_exit(const struct body *body, const uint8_t *call, struct buffer *out);

/* Writes to *out the StackMapTable `table`, known to be well-formed, with the new local in each
 * frame and the old offsets. Also marks the instructions that the new handler may cover. */
bool timing_extend_frames(struct body *body, struct cursor table, struct buffer *out);

/* After the layout. Appends the new handler's rows of the exception table, and returns how many. */
size_t timing_put_handler_rows(const struct body *body, struct buffer *out);

void timing_put_handler_frame(struct body *body, struct frame_writer *writer);
