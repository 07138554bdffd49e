#include "cli/attach/library.h"

#include "cli/base/installation.h"
#include <errno.h>
#include <string.h>

bool library_find_agent(char path[PATH_MAX], struct error *err) {
    return installation_find("lib/" LIBRARY_NAME, path) ||
           error_set(err, "%s: %s; keep sampler's bin and lib folders side by side", path,
                     strerror(errno));
}
