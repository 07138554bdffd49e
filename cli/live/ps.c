#include "cli/live/ps.h"

#include "cli/attach/mapped.h"
#include "cli/json.h"
#include "cli/live/target.h"
#include "cli/profile/name.h"
#include <errno.h>
#include <string.h>

static const char *state_of(struct target *target) {
    struct error unused;
    struct mapped mapped;
    bool can_look = mapped_read(&target->process, &mapped);
    if (can_look && !mapped.has_agent)
        return "not loaded";
    if (!process_check(&target->process, &unused) || !target_glance(target))
        return "unknown";
    return target_is_recording(target) ? "recording" : "idle";
}

/* `rows` is NULL for a table. */
static void list(struct target *target, json_object *rows) {
    const char *state = state_of(target);
    char user[64];
    snprintf(user, sizeof user, "%s", process_user(&target->process));
    name_clean(user);
    if (!rows) {
        printf("%7d  %-12s %-11s %s\n", target->process.pid, user, state, target->name.text);
        return;
    }
    json_object *row = json_object_new_object();
    json_put_number(row, "pid", target->process.pid);
    json_put_text(row, "user", user);
    json_put_text(row, "state", state);
    json_put_text(row, "name", target->name.text);
    json_object_array_add(rows, row);
}

enum status ps_run(const struct request *request, struct error *err) {
    DIR *listing = opendir("/proc");
    if (!listing) {
        error_set(err, "/proc: %s; mount it", strerror(errno));
        return STATUS_FAILED;
    }
    json_object *rows = request->json ? json_object_new_array() : NULL;
    if (!rows)
        printf("%7s  %-12s %-11s %s\n", "PID", "USER", "SAMPLER", "MAIN");
    for (struct target target; process_next(listing, &target.process);
         process_close(&target.process)) {
        target_init(&target);
        if (request->operand_count ? jvms_match(request->operands[0], &target.process, &target.name)
                                   : jvms_identify(&target.process, &target.name))
            list(&target, rows);
        target_release(&target);
    }
    closedir(listing);
    return !rows || json_print(stdout, rows, err) ? STATUS_DONE : STATUS_FAILED;
}
