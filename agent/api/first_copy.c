#include "agent/api/first_copy.h"

#include <stddef.h>

struct first_copy first_copy;

/* A first copy of an older release may lack a function. Then none is forwarded. */
void first_copy_find(void *(*look_up)(const char *name)) {
#define FIND(name)                                                            \
    first_copy.name = (__typeof__(first_copy.name))look_up("sampler_" #name); \
    missing += first_copy.name == NULL;
    int missing = 0;
    C_API_FUNCTIONS(FIND)
#undef FIND
    first_copy.is_another = missing == 0;
}
