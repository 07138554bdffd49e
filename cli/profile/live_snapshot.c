#include "cli/profile/live_snapshot.h"

#include "common/units.h"

bool live_snapshot_note(struct profile *profile, uint32_t jvm, uint64_t time) {
    uint64_t latest = map_get(&profile->live_snapshot.times, jvm);
    if (time <= latest)
        return time == latest;
    profile->live_snapshot.held.failed |= !map_put(&profile->live_snapshot.times, jvm, time);
    struct sample *held = (struct sample *)profile->live_snapshot.held.data;
    const struct thread *threads = profile_threads(profile, NULL);
    size_t kept = 0;
    for (size_t i = 0;
         !profile_failed(profile) && i < profile->live_snapshot.held.size / sizeof *held; i++)
        if (threads[held[i].key.thread].jvm != jvm)
            held[kept++] = held[i];
    profile->live_snapshot.held.size = kept * sizeof *held;
    return true;
}

void live_snapshot_hold(struct profile *profile, const struct sample *sample) {
    buffer_append(&profile->live_snapshot.held, sample, sizeof *sample);
}

void live_snapshot_finish(struct profile *profile) {
    const struct sample *held = (const struct sample *)profile->live_snapshot.held.data;
    for (size_t i = 0; i < profile->live_snapshot.held.size / sizeof *held; i++)
        sample_add(&held[i], profile);
    profile->live_snapshot.held.size = 0;
}

const char *live_snapshot_age_bucket(uint64_t nanos) {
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
