/* `sampler calls`: prints the exact call counts of a JVM or of recordings. */
#include "cli/profile/calls.h"
#include "cli/args/operands.h"
#include "cli/client/fetch.h"
#include "cli/commands/commands.h"
#include "cli/formats/load.h"
#include "cli/formats/text/call_counts.h"
#include <stdlib.h>

static bool ask_agent(struct target *target, void *profile, struct error *err) {
    return fetch_calls(target, profile, err);
}

static bool print(const struct profile *profile, bool has_samples, bool as_json,
                  struct error *err) {
    const char *mismatch = has_samples ? calls_cpu_mismatch(profile) : NULL;
    uint64_t *cpu = has_samples && !mismatch ? calls_cpu(profile) : NULL;
    if (profile_failed(profile) || (has_samples && !mismatch && !cpu))
        return error_out_of_memory(err);
    if (profile->calls.methods.keys.count == 0 && profile->calls.pattern)
        fprintf(stderr,
                "sampler: warning: calls=%s matched no method; write it as com.shop.Cart.add, "
                "com.shop.Cart or com.shop.*\n",
                profile_name(profile, profile->calls.pattern));
    else if (profile->calls.methods.keys.count == 0)
        fputs("sampler: warning: no calls were counted; count them with the agent's option "
              "calls=com.shop.*\n",
              stderr);
    else if (mismatch)
        fprintf(stderr, "sampler: warning: CPU time is left out, as %s\n", mismatch);
    bool done = call_counts_print(stdout, profile, cpu, as_json, err);
    free(cpu);
    return done && (fflush(stdout) == 0 || error_writing_stdout(err));
}

enum exit_status calls_command(const struct args *args, struct error *err) {
    struct profile profile = {
        .selection.view = &views[VIEW_CPU], .detail.signatures = true, .keeps = KEEP_CALLS};
    bool is_file;
    if (!operands_name_recording(args->operands[0], &is_file, err))
        return STATUS_BAD_USAGE;
    if (!is_file && args->operand_count > 1) {
        error_set(err, "%s: is one word too many; name one JVM, or recordings", args->operands[1]);
        return STATUS_BAD_USAGE;
    }
    enum exit_status status = !is_file ? target_run(args->operands[0], ask_agent, &profile, err)
                              : load_unfiltered(&profile, args->operands, args->operand_count, err)
                                  ? STATUS_DONE
                                  : STATUS_FAILED;
    if (status == STATUS_DONE && !print(&profile, is_file, args->json, err))
        status = STATUS_FAILED;
    profile_free(&profile);
    return status;
}
