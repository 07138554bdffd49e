/* Translates the offsets in a method's tables to the new code. Each function but the first needs a
 * body that has been laid out, reads an old table from *in, and appends the new one to *out. On
 * failure it may have appended a part. */
#pragma once
#include "agent/bytecode/body.h"

/* Before the layout. Checks a StackMapTable, and marks the instructions that have a frame. */
bool remap_mark_frames(struct body *body, struct cursor table);

/* StackMapTable, after remap_mark_frames. */
bool remap_frames(struct body *body, struct cursor *in, struct buffer *out);

/* The exception table. */
bool remap_handlers(struct body *body, struct cursor *in, struct buffer *out);

/* LineNumberTable. */
bool remap_lines(struct body *body, struct cursor *in, struct buffer *out);

/* LocalVariableTable and LocalVariableTypeTable. */
bool remap_variables(struct body *body, struct cursor *in, struct buffer *out);

/* RuntimeVisibleTypeAnnotations and RuntimeInvisibleTypeAnnotations. */
bool remap_type_annotations(struct body *body, struct cursor *in, struct buffer *out);
