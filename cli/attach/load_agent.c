#include "cli/attach/load_agent.h"

#include "cli/attach/listener.h"
#include "cli/attach/platform.h"
#include "cli/attach/process_fs.h"
#include "cli/attach/staging.h"
#include "common/control.h"
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool explain_not_loaded(const struct staging *staging, const char *said, struct error *err) {
    if (strstr(said, "EnableDynamicAgentLoading"))
        return error_set(err, "dynamic agents are disabled; restart the JVM with "
                              "-XX:+EnableDynamicAgentLoading, or with "
                              "-agentpath:/path/to/libsampler.so=start=off");
    return error_set(err,
                     "could not load %.200s%s%s; check that no security policy forbids it, or if a "
                     "library is missing, use sampler's packages",
                     staging->path, *said ? ": " : "", said);
}

static bool explain_code(long code, struct error *err) {
    const char *cause = code == ATTACH_NO_SOCKET     ? "could not make its socket; give the JVM a "
                                                       "writable " JVM_FOLDER " with room"
                        : code == ATTACH_CONTROL_OFF ? "has control=off; restart the JVM without it"
                                                     : "refused to load";
    return error_set(err, "the agent %s (code %ld; the JVM's standard error says more)", cause,
                     code);
}

static void choose_options(const struct process *process, char *options, size_t size) {
    const char *const *folder = process_fs_temp_folders;
    while (*folder && !process_fs_can_write(process, *folder, false))
        folder++;
    if (*folder && strcmp(*folder, CONTROL_DEFAULT_FOLDER) != 0)
        snprintf(options, size, "start=off,control=%s", *folder);
    else
        snprintf(options, size, "start=off");
}

static bool stage_and_load(const struct process *process, const char *agent, int connection,
                           struct error *err) {
    struct staging staging;
    struct load_reply reply;
    char options[64];
    choose_options(process, options, sizeof options);
    bool done = staging_create(&staging, process, agent, err) &&
                listener_load(connection, staging.path, options, &reply, err) &&
                (reply.was_called || explain_not_loaded(&staging, reply.text, err)) &&
                (reply.code == ATTACH_DONE || explain_code(reply.code, err));
    staging_remove(&staging);
    return done;
}

bool load_agent(struct process *process, const struct mappings *mappings, struct error *err) {
    char agent[PATH_MAX];
    struct platform jvm = platform_of_jvm(process, mappings);
    if (!library_find_agent(agent, err) || !platform_check(&jvm, agent, err))
        return false;
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    int connection = listener_connect(process, mappings, err);
    bool done = connection >= 0 && stage_and_load(process, agent, connection, err);
    if (connection >= 0)
        close(connection);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return done;
}
