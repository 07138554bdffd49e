#include "cli/analysis/glob_list.h"

#include <string.h>

/* Every method meets hundreds of globs, so each is matched in place, by its literal parts. */
static bool matches(const char *glob, const char *end, const char *name, const char *name_end) {
    const char *star = memchr(glob, '*', (size_t)(end - glob));
    size_t size = (size_t)((star ? star : end) - glob);
    if (strncmp(glob, name, size) != 0)
        return false;
    name += size;
    if (!star)
        return name == name_end;
    for (glob = star + 1; (star = memchr(glob, '*', (size_t)(end - glob))); glob = star + 1) {
        name = memmem(name, (size_t)(name_end - name), glob, (size_t)(star - glob));
        if (!name)
            return false;
        name += star - glob;
    }
    return name_end - name >= end - glob &&
           memcmp(name_end - (end - glob), glob, (size_t)(end - glob)) == 0;
}

bool glob_list_matches(const char *globs, const char *name) {
    const char *name_end = strchrnul(name, '('); /* With --signatures, parameters follow. */
    for (const char *end; *globs; globs = end + (*end != '\0')) {
        end = strchrnul(globs, ' ');
        if ((*globs == '*' || *globs == *name) && matches(globs, end, name, name_end))
            return true;
    }
    return false;
}
