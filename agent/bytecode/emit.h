/* Writes the new instructions. */
#pragma once
#include "agent/bytecode/body.h"

/* Appends the `size` bytes of a body that has been laid out. `helper` is the index of the Methodref
 * to call. An argument that is too large for sipush becomes a new constant. */
void emit_code(const struct body *body, unsigned helper, uint32_t number, struct buffer *out);
