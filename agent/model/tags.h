/* The names of tags, from Java and C alike. Names last as long as the process. Any thread, never a
 * signal handler. */
#pragma once
#include "agent/model/context.h"

/* Finds or adds a tag by its name in UTF-8. Returns its number, from 1, or TAG_OVERFLOW if there is
 * no room. */
uint16_t tags_add(const char *name);

/* `tag` is a result of tags_add. */
const char *tags_name(uint64_t tag);
