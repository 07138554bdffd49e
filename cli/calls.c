#include "cli/calls.h"

#include "cli/gaps.h"
#include "cli/live/target.h"
#include "cli/load.h"
#include "cli/profile/calls.h"
#include "cli/report/counts.h"
#include "common/control.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool ask_agent(struct target *target, void *context, struct error *err) {
    struct profile *profile = context;
    if (!target_connect(target, false, err) || !target_ask(target, "calls", "", err))
        return false;
    while (target_receive(target, err)) {
        if (control_find(&target->reply, "end")) {
            if (target_glance(target) && strcmp(target_value(target, "option.calls"), "off") != 0)
                calls_add_pattern(profile, target_value(target, "option.calls"));
            return true;
        }
        calls_add(
            profile,
            &(struct symbol){KIND_JAVA, target_value(target, "class"), target_value(target, "name"),
                             .descriptor = target_value(target, "descriptor")},
            (struct call){.skipped = profile_add_name(profile, target_value(target, "skipped")),
                          .entries = target_number(target, "entries"),
                          .backedges = target_number(target, "backedges"),
                          .is_hot = control_find(&target->reply, "hot") != NULL});
    }
    return false;
}

static bool read_files(const struct request *request, struct profile *profile, struct error *err) {
    struct sources sources;
    bool done = sources_list(&sources, request->operands, request->operand_count, err) &&
                sources_read(&sources, profile, NULL, err);
    sources_free(&sources);
    if (done)
        load_warn_of_files(profile);
    return done;
}

static bool print(const struct profile *profile, bool has_samples, bool as_json,
                  struct error *err) {
    const char *objection = has_samples ? calls_objection(profile) : NULL;
    uint64_t *cpu = has_samples && !objection ? calls_cpu(profile) : NULL;
    if (profile_failed(profile) || (has_samples && !objection && !cpu))
        return format_lacks_memory(err);
    if (profile->calls.methods.keys.count == 0 && profile->calls.pattern)
        fprintf(stderr,
                "sampler: warning: calls=%s matched no method; write it as com.shop.Cart.add, "
                "com.shop.Cart or com.shop.*\n",
                profile_name(profile, profile->calls.pattern));
    else if (profile->calls.methods.keys.count == 0)
        fputs("sampler: warning: no calls were counted; count them with the agent's option "
              "calls=com.shop.*\n",
              stderr);
    else if (objection)
        fprintf(stderr, "sampler: warning: CPU time is left out, as %s\n", objection);
    bool done = counts_print(stdout, profile, cpu, as_json, err);
    free(cpu);
    return done && (fflush(stdout) == 0 ||
                    error_set(err, "standard output: cannot write: %s", strerror(errno)));
}

enum status calls_run(const struct request *request, struct error *err) {
    struct profile profile = {
        .selection.view = &views[VIEW_CPU], .detail.signatures = true, .keeps_calls = true};
    bool is_file;
    if (!load_means_file(request->operands[0], &is_file, err))
        return STATUS_BAD_USAGE;
    if (!is_file && request->operand_count > 1) {
        error_set(err, "%s: is one word too many; name one JVM, or recordings",
                  request->operands[1]);
        return STATUS_BAD_USAGE;
    }
    enum status status = !is_file ? target_run(request->operands[0], ask_agent, &profile, err)
                         : read_files(request, &profile, err) ? STATUS_DONE
                                                              : STATUS_FAILED;
    if (status == STATUS_DONE && !print(&profile, is_file, request->json, err))
        status = STATUS_FAILED;
    profile_free(&profile);
    return status;
}
