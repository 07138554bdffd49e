#include "cli/attach/library.h"
#include "cli/client/doctor/findings.h"

void examine_installation(struct findings *findings) {
    char path[PATH_MAX];
    struct error why;
    if (library_find_agent(path, &why))
        findings_add(findings, GRADE_FINE, "agent", "%s", path);
    else
        findings_add(findings, GRADE_BLOCKS, "agent", "%s", why.text);
}
