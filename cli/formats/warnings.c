#include "cli/formats/warnings.h"
#include "cli/profile/io_waits.h"

#include "cli/base/timestamp.h"
#include "cli/profile/timeline_events.h"
#include "cli/symbols/debug_info.h"
#include "common/units.h"
#include <inttypes.h>
#include <string.h>

/* Prints the options of the intervals that record any of the activities, and ends the line. */
static void print_options(FILE *out, unsigned activities, bool with_examples) {
    const char *joint = "";
    for (int i = 0; i < INTERVAL_COUNT; i++) {
        const struct interval_spec *spec = &interval_specs[i];
        if (spec->activities & activities) {
            fprintf(out, "%s%s=%s", joint, spec->option, with_examples ? spec->example : "");
            joint = with_examples ? "," : " or ";
        }
    }
    fputc('\n', out);
}

static bool was_always_off(const struct profile *profile, enum interval interval) {
    return profile->intervals[interval].was_off && !profile->intervals[interval].smallest;
}

static void warn_of_filters(FILE *out, const struct profile *profile) {
    const struct selection *selection = &profile->selection;
    fputs(" that match ", out);
    selection_print(out, selection);
    if (selection->range.from || selection->range.to)
        fprintf(out, "; the recordings last from %s to %s",
                timestamp_format(profile->extent.from, true).text,
                timestamp_format(profile->extent.to, true).text);
    if (selection->slower_than && !profile->slow_threshold)
        fputs("; record slow scopes with the agent's option slow=500ms", out);
    if (selection->tags.count)
        fputs("; --by tag shows those that there are", out);
    if (selection->targets.count)
        fputs(io_waits_have_targets(profile)
                  ? "; --view wall --by target shows those that there are"
                  : "; record targets with the agent's option targets=on, and use --view wall",
              out);
    if (selection->threads.count || selection->includes.count)
        fputs("; a glob must match the whole name, letter case too, so put * around a part", out);
    fputc('\n', out);
}

/* Suggests a view that has samples, if there is one. `is_vague` means that another profiler's
 * samples might belong to the wanted view. */
static void suggest_view(FILE *out, const struct profile *profile, unsigned wanted, bool is_vague) {
    const struct view *view = is_vague && !(wanted & ON_CPU) ? &views[VIEW_WALL] : views;
    while (view->name && !(view->activities & profile->activities_seen))
        view++;
    if (is_vague)
        fputs(": other profilers' samples do not say what kind of time they are", out);
    if (view->name &&
        (is_vague || profile->imported.activities || !(profile->activities_seen & THREAD_TIME)))
        fprintf(out, "; use --view %s, or record with the agent's option ", view->name);
    else
        fputs("; record them with the agent's option ", out);
}

static void warn_of_empty_view(FILE *out, const struct profile *profile, const struct view *view,
                               unsigned wanted) {
    const struct selection *selection = &profile->selection;
    unsigned unrecorded = 0, recorded = 0;
    for (int i = 0; i < INTERVAL_COUNT; i++)
        *(profile->intervals[i].smallest ? &recorded : &unrecorded) |=
            interval_specs[i].activities & wanted;
    unsigned vague = profile->activities_seen & ~wanted &
                     (WITH(RUNNING) | WITH(IDLE) | WITH(IN_NATIVE) | WITH(CPU_CLOCK));

    fprintf(out, "the %s view has no samples", view->name);
    if (selection->state)
        fprintf(out, " of %s threads", selection->state->name);
    if (!wanted) {
        fprintf(out, ", by definition; %s\n",
                view_is_time(view) ? "use --view wall" : "leave --state out");
    } else if (profile->activities_seen & wanted) {
        warn_of_filters(out, profile);
    } else if (profile->has_unreadable_file && !profile->activities_seen) {
        fputc('\n', out); /* The warning about the file has the cause. */
    } else if (profile->activities_on & wanted) {
        const char *remedy = strchr(view->option, '=')
                                 ? "record for longer, or give that a lower value"
                                 : "record for longer";
        fprintf(out, ", although its option was on; %s\n", view->advice ? view->advice : remedy);
    } else if (!view_is_time(view)) {
        fprintf(out, "; record them with the agent's option%s %s%s%s\n",
                strchr(view->option, ',') ? "s" : "", view->option, view->advice ? "; " : "",
                view->advice ? view->advice : "");
    } else if (recorded && profile_thread_filter(profile)) {
        fprintf(out,
                ": only threads that match thread=%s were sampled; a glob must match the whole "
                "name, letter case too, so check it or leave that option out\n",
                profile_thread_filter(profile));
    } else if (unrecorded) {
        if (wanted & ON_CPU && was_always_off(profile, INTERVAL_JAVA) &&
            was_always_off(profile, INTERVAL_NATIVE))
            fputs(": the recording had interval=off", out);
        suggest_view(out, profile, wanted, vague && view != &views[VIEW_WALL]);
        print_options(out, unrecorded, true);
    } else {
        fputs("; record for longer, or shorten the agent's option ", out);
        print_options(out, wanted, false);
    }
}

/* The wall view claims to show all of a thread's time, so it must warn when some is missing. */
static void warn_of_partial_wall(FILE *out, const struct profile *profile, unsigned wanted) {
    for (int i = 0; i < INTERVAL_COUNT; i++) {
        const struct interval_spec *spec = &interval_specs[i];
        if (spec->activities & wanted && profile->intervals[i].was_off)
            fprintf(out,
                    "%s was off%s, so the wall view lacks time spent %s; record with the "
                    "agent's option %s=%s\n",
                    spec->option, profile->intervals[i].smallest ? " for part of the time" : "",
                    spec->records, spec->option, spec->example);
    }
    if (wanted & OFF_CPU && profile->foreign_samples && !(profile->imported.activities & wanted) &&
        !(profile->activities_seen & WITH(IDLE)) && !(profile->activities_foreign & WITH(WAITING)))
        fputs("another profiler took no samples of waiting threads, so the wall view lacks them\n",
              out);
}

static void warn_of_other_profilers(FILE *out, const struct profile *profile, unsigned kept) {
    if (kept & profile->activities_undersampled & WITH(IN_NATIVE))
        fputs("the JDK's recorder samples one thread in native code at a time, so with several "
              "their shares are too small\n",
              out);
    if (kept & ON_CPU && profile->other_event)
        fprintf(out, "async-profiler's samples count the event %s, not time\n",
                profile_name(profile, profile->other_event));
    if (kept & (WITH(CPU_CLOCK) | WITH(RUNNING)) && profile->lost)
        fprintf(out, "the JDK's recorder says that it lost %" PRIu64 " samples of CPU time\n",
                profile->lost);
}

void warnings_print_view(FILE *out, const struct profile *profile, const struct view *view) {
    const struct state_filter *state = profile->selection.state;
    unsigned wanted = view->activities & (state ? state->activities : ~0U);
    size_t jvm_count;
    profile_jvms(profile, &jvm_count);
    if (profile->selection.jvm && jvm_count == 0)
        fputs("--jvm matches no JVM's name or pid; --by jvm shows those that there are\n", out);
    else if (!(profile->activities_kept & wanted))
        warn_of_empty_view(out, profile, view, wanted);
    else if (view == &views[VIEW_WALL])
        warn_of_partial_wall(out, profile, wanted);
    warn_of_other_profilers(out, profile, profile->activities_kept & wanted);
}

void warnings_print_files(FILE *out, const struct profile *profile) {
    if (profile->warnings.size)
        fwrite(profile->warnings.data, 1, profile->warnings.size, out);
    if (profile->debug)
        debug_info_print_missing(out, profile);
    uint64_t least = profile->selection.slower_than;
    if (least && least < profile->slow_threshold)
        fprintf(out, "--slower-than: the recording had slow=%s, and so lacks shorter scopes\n",
                units_format_duration((int64_t)profile->slow_threshold).text);
    if (profile->has_too_many_events)
        fprintf(
            out,
            "over the limit of %d slow scopes, pauses or counter values, so later ones are left "
            "out; narrow the time with --from and --to\n",
            TIMELINE_EVENT_LIMIT);
    if (profile->total.weight == UINT64_MAX)
        fputs("the view's time exceeds the limit of 584 years, so sums and shares are wrong; read "
              "fewer recordings at once\n",
              out);
}
