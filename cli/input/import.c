#include "cli/input/import.h"

#include <stdarg.h>

uint32_t import_add_process(const struct import *import, uint64_t pid, struct range extent) {
    struct profile *profile = import->profile;
    if (!selection_has_jvm(&profile->selection, import->name, pid))
        return 0;
    struct jvm jvm = {.name = profile_add_name(profile, import->name),
                      .pid = pid,
                      .is_file = true,
                      .extent = extent};
    return profile_add_jvm(profile, jvm, (struct range){0}) + 1;
}

enum activity import_activity(const struct view *view) {
    switch (view - views) {
    case VIEW_CPU:
        return ACTIVITY_CPU_CLOCK;
    case VIEW_WALL:
        return ACTIVITY_RUNNING_SECOND_CLOCK;
    case VIEW_JAVA:
        return ACTIVITY_JAVA_SECOND_CLOCK;
    case VIEW_NATIVE:
        return ACTIVITY_IN_NATIVE;
    default:
        return (enum activity)__builtin_ctz(view->activities);
    }
}

void import_add_sample(const struct import *import, struct sample *sample, bool is_selected) {
    struct profile *profile = import->profile;
    unsigned activity = 1U << sample->key.activity;
    profile->activities_seen |= activity;
    if (!is_selected || !(selection_activities(&profile->selection) & activity) ||
        profile_failed(profile) || !sample_select(sample, profile))
        return;
    sample->is_imported = true;
    sample_add(sample, profile);
    profile->imported.activities |= activity;
    profile->imported.unweighed |= sample->amount.weight ? 0 : activity;
}

void import_warn(const struct import *import, const char *format, ...) {
    struct error *warning = import->warning, more;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(more.text, sizeof more.text, format, arguments);
    va_end(arguments);
    error_set(warning, "%s%s%s", warning->text, *warning->text ? "; " : "", more.text);
}
