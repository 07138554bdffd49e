/* Rewrites one method's Code attribute (JVMS 4.7.3): decodes, lays out, emits and remaps. */
#pragma once
#include "agent/bytecode/body.h"

/* Needs the body's file, constants and method. Appends the contents of the new attribute, whose
 * code calls the Methodref `helper`, or those of the body's `timing`. On failure, the caller must
 * drop what was added to *out and to the constants. */
bool code_attribute_rewrite(struct body *body, unsigned helper, uint32_t number,
                            struct buffer *out);
