#include "agent/calls/purposes.h"

#include "agent/calls/methods.h"
#include "agent/calls/timed_methods.h"

const struct purpose_table purposes[PURPOSES] = {
    [PURPOSE_COUNT] = {"calls", "counted", &methods_table},
    [PURPOSE_TIME] = {"latency", "timed", &timed_methods_table},
};

void purposes_deselect_rest(struct method_list lists[PURPOSES], const char *why) {
    for (int i = 0; i < PURPOSES; i++)
        method_table_deselect_rest(purposes[i].table, &lists[i], why);
}
