#include "agent/calls/purposes.h"

#include "agent/calls/methods.h"
#include "agent/calls/timed_methods.h"

const struct purpose_table purposes[PURPOSES] = {
    [PURPOSE_COUNT] = {"calls", "counted", methods_select, methods_skip, methods_deselect_rest,
                       methods_unload},
    [PURPOSE_TIME] = {"latency", "timed", timed_methods_select, timed_methods_skip,
                      timed_methods_deselect_rest, timed_methods_unload},
};

void purposes_deselect_rest(struct method_list lists[PURPOSES], const char *why) {
    for (int i = 0; i < PURPOSES; i++)
        purposes[i].deselect_rest(&lists[i], why);
}
