/* The part of a page's JSON that comes from cli/analysis: sites and findings. */
#include "cli/analysis/findings/json.h"
#include "cli/formats/diagnosis.h"
#include "cli/formats/html/payload.h"

/* Three values for each: its label, its method or -1, and its line. */
static void put_sites(json_object *array, const struct analysis *analysis) {
    size_t count;
    const struct site *sites = analysis_sites(analysis, &count);
    for (uint32_t i = 0; i < count; i++) {
        add_text(array, label_of_site(analysis, i).text);
        add_number(array, sites[i].method == NO_METHOD ? -1 : (int64_t)sites[i].method);
        add_number(array, sites[i].line);
    }
}

bool payload_put_analysis(json_object *all, const struct payload *payload) {
    const struct diagnosis *diagnosis = payload->report->diagnosis;
    put_sites(json_put_array(all, "sites"), payload->analysis);
    if (!diagnosis)
        return true;
    if (!json_put_findings(all, payload->analysis, &diagnosis->findings, &diagnosis->provenance))
        return false;
    for (size_t i = 0; i < diagnosis->findings.count; i++) {
        const struct finding *finding = &diagnosis->findings.all[i];
        json_object *entry = json_object_array_get_idx(json_object_object_get(all, "findings"), i);
        json_put_text(entry, "pathText", finding_path(payload->analysis, finding, 0).text);
        json_put_number(entry, "siteNumber",
                        (int64_t)(finding->holder_site ? finding->holder_site : finding->site) - 1);
    }
    return true;
}
