#include "cli/formats/text/omissions.h"

#include "cli/formats/text/printer.h"
#include "cli/profile/io_waits.h"
#include "cli/profile/virtual_threads.h"
#include <limits.h>
#include <string.h>

static bool always(const struct profile *profile) {
    (void)profile;
    return true;
}

static bool has_jdk(const struct profile *profile, long first, long last) {
    size_t count;
    const struct jvm *jvms = profile_jvms(profile, &count);
    for (size_t i = 0; i < count; i++) {
        long version = jvm_release(profile, &jvms[i]);
        if (version >= first && version <= last)
            return true;
    }
    return false;
}

static bool has_jdk_11(const struct profile *profile) { return has_jdk(profile, 11, 11); }

/* A recording of an older agent has no trace of virtual threads that only wait. */
static bool may_lack_virtual_waits(const struct profile *profile) {
    size_t count;
    const struct health *fields = profile_health(profile, &count);
    for (size_t i = 0; i < count; i++)
        if (strcmp(profile_name(profile, fields[i].name), "unmountedLooks") == 0)
            return false;
    virtual_threads_groups(profile, &count);
    return count > 0 || has_jdk(profile, 21, LONG_MAX);
}

static bool has_untracked_threads(const struct profile *profile) {
    return profile_health_value(profile, "untrackedLooks") > 0;
}

static bool has_virtual_subset(const struct profile *profile) {
    return profile_health_value(profile, "subsetLooks") >
           profile_health_value(profile, "unmountedLooks") / 10;
}

static bool has_skipped_threads(const struct profile *profile) {
    return profile_health_value(profile, "threadsSkipped") > 0;
}

static bool is_largely_c1(const struct profile *profile) {
    enum { ONE_IN = 4 };
    size_t count;
    const struct row *rows = profile_rows(profile, &count);
    uint64_t weight = 0;
    for (size_t i = 0; i < count; i++)
        if (rows[i].key.state == STATE_RUNNING &&
            strcmp(profile_name(profile, rows[i].key.vm_tag), "c1") == 0)
            weight = saturating_add(weight, rows[i].amount.weight);
    return weight > profile->total.weight / ONE_IN;
}

static bool lacks_safepoints(const struct profile *profile) {
    return profile->pause_sums.lacks & LACKS_SAFEPOINTS;
}

static bool lacks_event_log(const struct profile *profile) {
    return profile->pause_sums.lacks & LACKS_EVENT_LOG;
}

static bool lacks_allocation_stalls(const struct profile *profile) {
    return profile->pause_sums.lacks & LACKS_ALLOCATION_STALLS;
}

static bool lacks_class_init(const struct profile *profile) {
    return profile->pause_sums.lacks & LACKS_CLASS_INIT;
}

static const struct omission {
    unsigned activities;
    bool (*applies)(const struct profile *profile);
    const char *text;
} omissions[] = {
    {THREAD_TIME, has_skipped_threads,
     "threads were left out while idle, so brief work is missing; raise memory or ulimit -i"},
    {WITH(BLOCKED_IN_NATIVE), io_waits_were_hidden,
     "system calls and targets are hidden, as the JVM is not dumpable; run it without setuid or "
     "file capabilities"},
    {ON_CPU, is_largely_c1,
     "much is in C1's code, where a small inlined method's time can go to its caller"},
    {WITH(ALLOC) | WITH(LIVE), has_jdk_11,
     "JDK 11 samples too few of the objects that come right after a large array"},
    {THREAD_TIME | WITH(LATE), lacks_safepoints,
     "safepoints and the causes of collections are missing, as the JVM has -XX:-UsePerfData"},
    {THREAD_TIME | WITH(DEOPT), lacks_event_log,
     "deoptimisations and the names of VM operations are missing; they need -XX:+LogEvents"},
    {THREAD_TIME | WITH(STALL), lacks_allocation_stalls,
     "allocation stalls are missing, as this JVM does not show them"},
    {THREAD_TIME | WITH(CLINIT), lacks_class_init,
     "waits for the initialisation of classes are missing, as this JVM does not show them"},
    {WITH(LIVE), always,
     "objects from before live was on are missing; old garbage counts until it is collected"},
    {WITH(WAITING) | WITH(LOCK), has_untracked_threads,
     "the waits of some virtual threads are missing: -Djdk.trackAllThreads=false hides those "
     "that no executor started, or their scopes are nested too deep"},
    {WITH(WAITING) | WITH(LOCK), has_virtual_subset,
     "of the many virtual threads a subset was sampled, so only sums over many are right"},
    {WITH(WAITING) | WITH(LOCK), may_lack_virtual_waits,
     "if there are virtual threads, most of their waits are missing, as they leave their carriers"},
};

void omissions_write(FILE *out, const struct profile *profile, bool is_row) {
    if (!profile_health_value(profile, "processTime"))
        return;
    for (size_t i = 0; i < sizeof omissions / sizeof *omissions; i++)
        if (omissions[i].activities & selection_activities(&profile->selection) &&
            omissions[i].applies(profile))
            printer_row(out, is_row ? "Limit" : NULL, "%s", omissions[i].text);
}
