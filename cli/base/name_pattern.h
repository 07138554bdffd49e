/* Finds what the names of like threads have in common. */
#pragma once
#include "common/buffer.h"

enum name_numbers { LAST_NUMBER, ALL_NUMBERS };

/* Appends the name, with '*' in place of those decimal or hexadecimal numbers. */
void name_pattern(struct buffer *out, const char *name, enum name_numbers numbers);
