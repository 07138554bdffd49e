#include "agent/sources/source.h"

#include "agent/model/option_set.h"

#define AS_POINTER(name) &name##_source,
const struct source *const sources[SOURCE_COUNT] = {SOURCES(AS_POINTER)};

bool source_is_on(const struct source *source, const struct options *options) {
    return !source->switches || option_set_on(options, source->switches);
}
