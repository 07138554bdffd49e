#include "cli/profile/io_waits.h"

#include "cli/base/name.h"
#include <string.h>

uint32_t io_waits_add(struct profile *profile, struct io_wait wait) {
    if (!wait.call && !wait.descriptor && !wait.target)
        return 0;
    uint32_t number = keyed_add(&profile->io_waits, &wait, sizeof wait, &wait, sizeof wait);
    return profile_failed(profile) ? 0 : number + 1;
}

struct io_wait io_waits_get(const struct profile *profile, uint32_t io) {
    return io ? ((const struct io_wait *)keyed_rows(&profile->io_waits, NULL))[io - 1]
              : (struct io_wait){0};
}

struct io_call_text io_waits_call_text(const struct profile *profile, uint32_t io) {
    struct io_wait wait = io_waits_get(profile, io);
    struct io_call_text call;
    snprintf(call.text, sizeof call.text, "%s%s%s", profile_name(profile, wait.call),
             wait.call && wait.descriptor ? " " : "", profile_name(profile, wait.descriptor));
    name_clean(call.text); /* A cut may have split a UTF-8 character. */
    return call;
}

const char *io_waits_target(const struct profile *profile, uint32_t io) {
    return io ? profile_name(profile, io_waits_get(profile, io).target) : "";
}

bool io_waits_could_have_target(const struct profile *profile, uint32_t io) {
    const char *kind = profile_name(profile, io_waits_get(profile, io).descriptor);
    return strcmp(kind, "socket") == 0 || strcmp(kind, "file") == 0;
}

bool io_waits_have_targets(const struct profile *profile) {
    for (uint32_t io = 1; io < io_waits_count(profile); io++)
        if (io_waits_get(profile, io).target)
            return true;
    return false;
}

bool io_waits_were_hidden(const struct profile *profile) {
    for (uint32_t io = 1; io < io_waits_count(profile); io++)
        if (strcmp(profile_name(profile, io_waits_get(profile, io).call), SYSTEM_CALL_HIDDEN) == 0)
            return true;
    return false;
}
