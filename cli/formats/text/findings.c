#include "cli/formats/text/findings.h"

#include "cli/base/fit.h"
#include "cli/formats/diagnosis.h"
#include <stdlib.h>
#include <string.h>

enum { INDENT = 3 };

/* Outer callers give way, so that it takes one line; but the nearest one always stays. */
static void write_path(FILE *out, const struct analysis *analysis, const struct finding *finding) {
    static const char label[] = "via ";
    size_t skipped = 0;
    while (skipped + 2 < finding->path_size &&
           strlen(finding_path(analysis, finding, skipped).text) >
               FIT_COLUMNS - INDENT - strlen(label))
        skipped++;
    fprintf(out, "%*s%s", INDENT, "", label);
    fit_wrap(out, INDENT + strlen(label), finding_path(analysis, finding, skipped).text);
}

static void write_none(FILE *out, const struct diagnosis *diagnosis, bool has_view) {
    const struct profile *profile = diagnosis->analysis.profile;
    bool lacks_waits = !profile_has_waits(profile);
    fputs("  ", out);
    fit_wrap(out, 2,
             diagnosis->findings.obstacle
                 ? label_format("None: %s.", diagnosis->findings.obstacle).text
             : lacks_waits ? "None in these samples, which lack the waits (wait=50ms records them)."
                           : "None: nothing in these samples stands out.");
    if (diagnosis->findings.lacks_collections && !has_view && !diagnosis->provenance.command &&
        !(profile->activities_seen & WITH(LIVE)))
        fputs("  Too few collections ran to judge memory growth; record --view live can.\n", out);
}

bool findings_write(const struct printer *printer) {
    const struct diagnosis *diagnosis = printer->report->diagnosis;
    FILE *out = printer->out;
    fputs(printer->report->styled ? "\033[1mFindings\033[0m\n" : "Findings\n", out);
    if (!diagnosis->findings.count)
        write_none(out, diagnosis, printer->report->has_view);
    for (size_t i = 0; i < diagnosis->findings.count; i++) {
        const struct finding *finding = &diagnosis->findings.all[i];
        char *command = finding_command(&diagnosis->analysis, finding, &diagnosis->provenance);
        if (!command)
            return false;
        fprintf(out, "%zu. ", i + 1);
        fit_wrap(out, INDENT, finding->text.text);
        if (finding->path_size > 1)
            write_path(out, &diagnosis->analysis, finding);
        fprintf(out, "%*s$ ", INDENT, "");
        fit_wrap_command(out, INDENT + 2, command);
        free(command);
    }
    return true;
}
