/* `sampler ps`: lists the JVMs, and which are being sampled. */
#include "cli/base/json.h"
#include "cli/base/name.h"
#include "cli/client/target.h"
#include "cli/commands/commands.h"
#include <errno.h>
#include <string.h>

/* Adds the JVM to the JSON array `rows` or, if that is NULL, prints a row of the table. */
static void list(struct target *target, json_object *rows) {
    const char *state = target_agent_state(target);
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

enum exit_status ps_command(const struct args *args, struct error *err) {
    DIR *listing = opendir("/proc");
    if (!listing) {
        error_set(err, "/proc: %s; mount it", strerror(errno));
        return STATUS_FAILED;
    }
    json_object *rows = args->json ? json_object_new_array() : NULL;
    if (!rows)
        printf("%7s  %-12s %-11s %s\n", "PID", "USER", "SAMPLER", "MAIN");
    for (struct target target; process_next(listing, &target.process);
         process_close(&target.process)) {
        target_init(&target);
        if (args->operand_count ? jvms_match(args->operands[0], &target.process, &target.name)
                                : jvms_identify(&target.process, &target.name))
            list(&target, rows);
        target_release(&target);
    }
    closedir(listing);
    return !rows || json_print(stdout, rows, err) ? STATUS_DONE : STATUS_FAILED;
}
