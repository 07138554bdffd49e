#include "agent/api/first_copy.h"

#include "agent/control/bootstrap.h"
#include <stddef.h>

struct first_copy first_copy;

static void *find(const char *name, bool *has_all) {
    void *function = *has_all ? bootstrap_find_in_first_copy(name) : NULL;
    *has_all = function != NULL;
    return function;
}

/* A first copy of an older release may lack a function. Then none is forwarded. */
void first_copy_find(void) {
    bool has_all = true;
#define FIND(name) first_copy.name = (__typeof__(first_copy.name))find("sampler_" #name, &has_all);
    C_API_FUNCTIONS(FIND)
#undef FIND
    first_copy.is_another = has_all;
}
