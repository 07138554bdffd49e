/* The names of tags, from Java and C alike. Any thread; they last as long as the process. */
#pragma once
#include "agent/model/context.h"

/* The tag's number, from 1; or TAG_OVERFLOW. The name is UTF-8. */
uint16_t tags_add(const char *name);

const char *tags_name(uint64_t tag);
