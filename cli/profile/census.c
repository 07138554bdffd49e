#include "cli/profile/census.h"

#include "common/units.h"

bool census_note(struct profile *profile, uint32_t jvm, uint64_t time) {
    uint64_t latest = map_get(&profile->census.times, jvm);
    if (time <= latest)
        return time == latest;
    profile->census.held.failed |= !map_put(&profile->census.times, jvm, time);
    struct sample *held = (struct sample *)profile->census.held.data;
    const struct thread *threads = profile_threads(profile, NULL);
    size_t kept = 0;
    for (size_t i = 0; !profile_failed(profile) && i < profile->census.held.size / sizeof *held;
         i++)
        if (threads[held[i].key.thread].jvm != jvm)
            held[kept++] = held[i];
    profile->census.held.size = kept * sizeof *held;
    return true;
}

void census_hold(struct profile *profile, const struct sample *sample) {
    buffer_append(&profile->census.held, sample, sizeof *sample);
}

void census_finish(struct profile *profile) {
    const struct sample *held = (const struct sample *)profile->census.held.data;
    for (size_t i = 0; i < profile->census.held.size / sizeof *held; i++)
        sample_add(&held[i], profile);
    profile->census.held.size = 0;
}

const char *census_age(uint64_t nanos) {
    static const struct {
        uint64_t below;
        const char *name;
    } ages[] = {{SECOND, "under 1s"},       {10 * SECOND, "1s to 10s"}, {MINUTE, "10s to 1m"},
                {10 * MINUTE, "1m to 10m"}, {HOUR, "10m to 1h"},        {24 * HOUR, "1h to 24h"}};
    for (size_t i = 0; i < sizeof ages / sizeof *ages; i++)
        if (nanos < ages[i].below)
            return ages[i].name;
    return "over 24h";
}
