#include "cli/formats/text/omissions.h"

#include "cli/profile/virtual_threads.h"
#include <string.h>

static bool always(const struct profile *profile) {
    (void)profile;
    return true;
}

static bool has_jdk_11(const struct profile *profile) {
    size_t count;
    const struct jvm *jvms = profile_jvms(profile, &count);
    for (size_t i = 0; i < count; i++) {
        const char *version = profile_name(profile, jvms[i].version);
        if (strncmp(version, "11", 2) == 0)
            return true;
    }
    return false;
}

static bool has_virtual_threads(const struct profile *profile) {
    size_t count;
    virtual_threads_groups(profile, &count);
    return count > 0;
}

static const struct omission {
    unsigned activities;
    bool (*applies)(const struct profile *profile);
    const char *text;
} omissions[] = {
    {WITH(ALLOC) | WITH(LIVE), has_jdk_11,
     "JDK 11 samples too few of the objects that come right after a large array"},
    {WITH(LIVE), always,
     "objects from before live was on are missing; old garbage counts until it is collected"},
    {WITH(WAITING) | WITH(LOCK), has_virtual_threads,
     "most waits of virtual threads are missing, since those leave their carriers"},
};

void omissions_write(FILE *out, const struct profile *profile) {
    if (!profile_health_value(profile, "processTime"))
        return;
    for (size_t i = 0; i < sizeof omissions / sizeof *omissions; i++)
        if (omissions[i].activities & selection_activities(&profile->selection) &&
            omissions[i].applies(profile))
            fprintf(out, "  %-12s %s\n", "Limit", omissions[i].text);
}
