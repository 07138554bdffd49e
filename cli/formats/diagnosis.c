#include "cli/formats/diagnosis.h"

#include "cli/base/temporary.h"
#include "cli/formats/load.h"

static bool load_all_views(struct profile *profile, const struct profile *loaded,
                           const struct convert_options *options, struct file_list *files,
                           struct error *err) {
    /* Without a temporary file there are fewer findings, but still a report. */
    *profile = (struct profile){.selection = options->selection,
                                .detail = loaded->detail,
                                .keeps = KEEP_COUNTERS | KEEP_LATENCY |
                                         (loaded->latency.pattern ? KEEP_SCOPES : 0),
                                .needs_times = loaded->needs_times,
                                .timeline = temporary_stream(),
                                .debug = loaded->debug};
    profile->selection.all_views = true;
    profile->detail.java_lines = true;
    bool done = load_files(profile, options, files, NULL, err);
    profile->debug = NULL;
    return done;
}

bool diagnosis_make(struct diagnosis *diagnosis, const struct profile *loaded,
                    const struct convert_options *options, struct file_list *files,
                    struct provenance provenance, struct error *err) {
    *diagnosis = (struct diagnosis){.provenance = provenance};
    diagnosis->provenance.jvm = options->jvm_operand;
    /* A command line can hold secrets, and a file gets passed on. */
    static char word[] = "COMMAND", *const placeholder[] = {word, NULL};
    diagnosis->provenance.command =
        options->command && options->output ? placeholder : options->command;
    diagnosis->provenance.application = &options->application;
    const struct profile *profile = loaded->selection.all_views ? loaded : &diagnosis->profile;
    if (profile != loaded && !load_all_views(&diagnosis->profile, loaded, options, files, err))
        return false;
    if (!analysis_build(&diagnosis->analysis, profile, &options->application) ||
        !findings_find(&diagnosis->findings, &diagnosis->analysis,
                       options->has_view ? options->selection.view : NULL))
        return error_out_of_memory(err);
    size_t count;
    const struct jvm *jvms = profile_jvms(profile, &count);
    for (size_t i = 0; count == 1 && i < diagnosis->findings.count; i++)
        diagnosis->findings.all[i].pid = jvms->pid;
    if (options->application.count && !analysis_has_application(&diagnosis->analysis))
        fputs("sampler: warning: --app matches no method that was sampled; give a package, as in "
              "--app com.acme\n",
              stderr);
    return true;
}

void diagnosis_free(struct diagnosis *diagnosis) {
    analysis_free(&diagnosis->analysis);
    load_end(&diagnosis->profile);
}
