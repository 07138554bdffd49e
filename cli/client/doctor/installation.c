#include "cli/attach/library.h"
#include "cli/client/doctor/findings.h"
#include <string.h>

static void examine_libunwind(struct findings *findings, const struct library *library) {
    const struct library_file *last = &library->files[library->count - 1];
    if (strstr(last->name, "libunwind-"))
        findings_add(findings, GRADE_FINE, "libunwind", "%s", last->path);
    else
        findings_add(findings, GRADE_LIMITS, "libunwind",
                     "not found, so native stacks will lack frames; install it (libunwind8 on "
                     "Debian), or use sampler's packages, which carry it");
}

void examine_installation(struct findings *findings) {
    struct library library;
    struct error why;
    if (library_find_all(&library, &why)) {
        findings_add(findings, GRADE_FINE, "agent", "%s", library.files[0].path);
        examine_libunwind(findings, &library);
    } else {
        findings_add(findings, GRADE_BLOCKS, "agent", "%s", why.text);
    }
}
