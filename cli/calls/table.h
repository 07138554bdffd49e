/* Prints a profile's exact counts to standard output, the most first. */
#pragma once
#include "cli/profile/profile.h"
#include "common/error.h"

/* `cpu` is from calls_cpu, or NULL. The profile tells overloads apart. */
bool table_print(const struct profile *profile, const uint64_t *cpu, bool as_json,
                 struct error *err);
