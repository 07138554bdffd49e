/* Takes one method's Code attribute (JVMS 4.7.3) through the stages. */
#pragma once
#include "agent/bytecode/body.h"

/* Needs the body's file, appendix and method. Appends the contents of the new attribute, whose code
 * calls the Methodref `helper`. On false, the caller drops what was added to *out and the appendix.
 */
bool code_attribute_rewrite(struct body *body, unsigned helper, uint32_t number,
                            struct buffer *out);
