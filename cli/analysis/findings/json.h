/* Findings and sites as JSON, for `report --json` and the page. docs/report.md has the keys. */
#pragma once
#include "cli/analysis/findings/command.h"
#include "cli/base/json.h"

/* Adds a site's members to the object. */
void json_put_site(json_object *object, const struct analysis *analysis, uint32_t site);

/* Adds the member "findings", and "findingsObstacle" if there is one. Returns false when out of
 * memory. */
bool json_put_findings(json_object *object, const struct analysis *analysis,
                       const struct findings *findings, const struct provenance *provenance);
