/* What differs between counting a method and timing it, for the code that rewrites classes. */
#pragma once
#include "agent/bytecode/rewrite.h"
#include "agent/calls/method_names.h"

struct purpose_table {
    const char *option, *participle; /* As "calls" and "counted". */
    /* As in methods.h. */
    int32_t (*select)(struct method_list *list, const struct counted_method *method);
    void (*skip)(int32_t number, const char *why);
    void (*deselect_rest)(struct method_list *list, const char *why);
    void (*unload)(struct method_list *list);
};

extern const struct purpose_table purposes[PURPOSES];

/* deselect_rest, on a class's list for each purpose. */
void purposes_deselect_rest(struct method_list lists[PURPOSES], const char *why);
