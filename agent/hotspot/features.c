#include "agent/hotspot/features.h"

#include "agent/base/log.h"
#include "agent/hotspot/layout.h"
#include <stdio.h>

static const char *const names[FEATURE_COUNT] = {
    [FEATURE_OBJECTS] = "virtual threads, lock, calls, latency",
    [FEATURE_OPCODES] = "corrections of inlined frames",
    [FEATURE_DEOPT] = "deoptimised frames",
    [FEATURE_CHUNKS] = "frames of virtual threads in the heap",
    [FEATURE_MONITORS] = "classes and owners of monitors",
    [FEATURE_ZGC] = "reading objects that ZGC has just moved",
    [FEATURE_LIVE] = "live",
    [FEATURE_RECOMPILE] = "recompile",
};

static atomic_bool is_off[FEATURE_COUNT];

void features_turn_off(enum feature feature) { is_off[feature] = true; }

bool features_has(enum feature feature) { return !is_off[feature]; }

bool features_require(enum feature feature, const char *option, struct error *err) {
    return features_has(feature) ||
           error_set(err,
                     "%s: sampler " SAMPLER_VERSION " cannot do this in Java %d; use a newer "
                     "sampler, or leave the option out",
                     option, vm.java_version);
}

void features_warn(void) {
    char list[384] = "";
    for (int feature = 0, length = 0; feature < FEATURE_COUNT; feature++)
        if (is_off[feature])
            length += snprintf(list + length, sizeof list - (size_t)length, "%s%s",
                               length ? ", " : "", names[feature]);
    if (list[0])
        log_warning("Java %d %s sampler " SAMPLER_VERSION " knows. Its stacks passed the checks, "
                    "but these are off: %s",
                    vm.java_version,
                    layout_is_newer() ? "is newer than" : "in this build differs from what", list);
}
