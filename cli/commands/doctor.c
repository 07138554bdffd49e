/* `sampler doctor`: says what will limit a profile, and the remedies. */
#include "cli/attach/readiness.h"
#include "cli/client/doctor/findings.h"
#include "cli/commands/commands.h"
#include "cli/push/libcurl.h"
#include <unistd.h>

static void examine_libcurl(struct findings *findings) {
    struct error why;
    if (libcurl_load(&why))
        findings_add(findings, GRADE_FINE, "libcurl", "found, for sampler push");
    else
        findings_add(findings, GRADE_LIMITS, "libcurl", "%s", why.text);
}

static bool examine_target(struct target *target, void *findings, struct error *err) {
    struct mappings mappings;
    if (!readiness_await(&target->process, &mappings, err))
        return false;
    examine_installation(findings);
    examine_libcurl(findings);
    examine_system(findings, &target->process);
    examine_jvm(findings, target, &mappings);
    examine_symbols(findings, &target->process, "*");
    return true;
}

static bool examine_machine(struct findings *findings, struct error *err) {
    struct process self;
    if (!process_open(&self, getpid(), err))
        return false;
    examine_installation(findings);
    examine_libcurl(findings);
    examine_system(findings, &self);
    examine_symbols(findings, &self, "libc[.-]*");
    process_close(&self);
    if (!findings->rows)
        puts("\nsampler doctor PID examines a JVM too: its flags, limits and libraries.");
    return true;
}

enum exit_status doctor_command(const struct args *args, struct error *err) {
    struct findings findings = {.rows = args->json ? json_object_new_array() : NULL};
    bool done = args->operand_count
                    ? target_run(args->operands[0], examine_target, &findings, err) == STATUS_DONE
                    : examine_machine(&findings, err);
    if (!done)
        json_object_put(findings.rows);
    done = done && (!findings.rows || json_print(stdout, findings.rows, err));
    return done && !findings.counts[GRADE_BLOCKS] ? STATUS_DONE : STATUS_FAILED;
}
