/* Reads a method's profile, the MethodData that the interpreter and C1's code fill in for C2. Safe
 * for any address. The sizes of its entries differ between builds, so each word is tried as an
 * entry's start: rarely, a count is taken for one. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* Whether this JVM describes the fields that the rest needs. */
bool method_profile_is_readable(void);

/* Whether the `if` at the bytecode index has gone both ways. */
bool method_profile_takes_both_arms(uintptr_t method, int bci);

/* Whether the call at the bytecode index has had more than `count` classes of receiver, 1 or 2. */
bool method_profile_has_more_receivers(uintptr_t method, int bci, unsigned count);

/* What the calls and casts that first met the class `type` have met since. A later value wins. */
enum class_use { CLASS_NOT_MET, CLASS_MET_ALONE, CLASS_MET_WITH_OTHERS };
enum class_use method_profile_class_use(uintptr_t method, uintptr_t type);
