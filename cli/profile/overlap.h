/* Keeps the same samples from counting twice unnoticed. */
#pragma once
#include "cli/profile/profile.h"

/* Whether an earlier file of the same side had a chunk with this fingerprint. Remembers it. */
bool overlap_is_repeat(struct profile *profile, uint64_t fingerprint);

/* Notes a chunk that gave samples. It is compared with those of the same JVM and `group`. */
void overlap_add(struct profile *profile, uint32_t jvm, uint64_t group, struct range extent);

/* Adds a warning for each JVM whose chunks cover the same time, and forgets the chunks. */
void overlap_warn(struct profile *profile);
