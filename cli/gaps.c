#include "cli/gaps.h"

#include <stdio.h>

#define WARNING "sampler: warning: "

/* Prints the options of the intervals that record any of the activities, and ends the line. */
static void print_options(unsigned activities, bool with_examples) {
    const char *joint = "";
    for (int i = 0; i < INTERVAL_COUNT; i++) {
        const struct interval_spec *spec = &interval_specs[i];
        if (spec->activities & activities) {
            fprintf(stderr, "%s%s=%s", joint, spec->option, with_examples ? spec->example : "");
            joint = with_examples ? "," : " or ";
        }
    }
    fputc('\n', stderr);
}

static bool was_always_off(const struct profile *profile, enum interval interval) {
    return profile->intervals[interval].was_off && !profile->intervals[interval].smallest;
}

static void warn_of_empty_view(const struct profile *profile) {
    const struct selection *selection = &profile->selection;
    unsigned wanted = selection_activities(selection), unrecorded = 0, recorded = 0;
    for (int i = 0; i < INTERVAL_COUNT; i++)
        *(profile->intervals[i].smallest ? &recorded : &unrecorded) |=
            interval_specs[i].activities & wanted;
    unsigned vague = profile->activities_seen & (WITH(RUNNING) | WITH(IDLE)) & ~wanted;

    fprintf(stderr, WARNING "the %s view has no samples", selection->view->name);
    if (selection->state)
        fprintf(stderr, " of %s threads", selection->state->name);
    if (!wanted) {
        fputs(", by definition; use --view wall\n", stderr);
    } else if (recorded && profile_thread_filter(profile)) {
        fprintf(stderr,
                ": only threads that match thread=%s were sampled; a glob must match the whole "
                "name, letter case too, so check it or leave that option out\n",
                profile_thread_filter(profile));
    } else if (unrecorded) {
        if (wanted & ON_CPU && was_always_off(profile, INTERVAL_JAVA) &&
            was_always_off(profile, INTERVAL_NATIVE))
            fputs(": the recording had interval=off", stderr);
        if (vague && selection->view->activities != (ON_CPU | OFF_CPU))
            fprintf(stderr,
                    ": other profilers' samples do not say what kind of time they are; use "
                    "--view %s, or record with the agent's option ",
                    vague & WITH(IDLE) ? "wall" : "cpu");
        else
            fputs("; record them with the agent's option ", stderr);
        print_options(unrecorded, true);
    } else {
        fputs("; record for longer, or shorten the agent's option ", stderr);
        print_options(wanted, false);
    }
}

/* The view that promises all of a thread's time must say when it holds less. */
static void warn_of_partial_wall(const struct profile *profile) {
    unsigned wanted = selection_activities(&profile->selection);
    for (int i = 0; i < INTERVAL_COUNT; i++) {
        const struct interval_spec *spec = &interval_specs[i];
        if (spec->activities & wanted && profile->intervals[i].was_off)
            fprintf(stderr,
                    WARNING "%s was off%s, so the wall view lacks time spent %s; record with the "
                            "agent's option %s=%s\n",
                    spec->option, profile->intervals[i].smallest ? " for part of the time" : "",
                    spec->records, spec->option, spec->example);
    }
    if (wanted & OFF_CPU && profile->total.untimed && !(profile->activities_seen & WITH(IDLE)))
        fputs(WARNING "other profilers' samples of blocked threads are not read, so the wall view "
                      "lacks them\n",
              stderr);
}

void gaps_warn(const struct profile *profile) {
    size_t jvm_count;
    profile_jvms(profile, &jvm_count);
    if (profile->selection.jvm && jvm_count == 0)
        fputs(WARNING "--jvm matches no JVM's name or pid; --by jvm shows those that there are\n",
              stderr);
    else if (profile->total.events == 0)
        warn_of_empty_view(profile);
    else if (profile->selection.view->activities == (ON_CPU | OFF_CPU))
        warn_of_partial_wall(profile);
    if (profile->total.nanos == UINT64_MAX)
        fputs(WARNING "the view's time exceeds the limit of 584 years, so sums and shares are "
                      "wrong; read fewer recordings at once\n",
              stderr);
}
