/* Writes the new instructions. */
#pragma once
#include "agent/bytecode/body.h"

/* Appends the body's `size` bytes, once it is placed. `helper` is the index of its Methodref.
 * Arguments too large for sipush go to the appendix. */
void emit_code(const struct body *body, unsigned helper, uint32_t number, struct buffer *out);
