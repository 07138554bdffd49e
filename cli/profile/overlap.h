/* Detects samples that would count twice: repeated chunks, and chunks that overlap in time. */
#pragma once
#include "cli/profile/profile.h"

/* Returns whether an earlier file on the same side of a diff had a chunk with this fingerprint, and
 * remembers the fingerprint. */
bool overlap_is_repeat(struct profile *profile, uint64_t fingerprint);

/* Notes a chunk that added samples. It will be compared with chunks of the same JVM and `group`. */
void overlap_add(struct profile *profile, uint32_t jvm, uint64_t group, struct range extent);

/* Adds a warning for each JVM whose chunks cover the same time, and forgets the chunks. */
void overlap_warn(struct profile *profile);
