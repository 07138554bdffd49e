/* `sampler counters`: prints the counters of a JVM or a recording. */
#include "cli/args/operands.h"
#include "cli/base/clock.h"
#include "cli/client/fetch.h"
#include "cli/commands/commands.h"
#include "cli/formats/load.h"

struct job {
    const struct args *args;
    struct counter_list list;
    bool is_by_thread;
};

static bool print(struct job *job, struct error *err) {
    const struct args *args = job->args;
    if (counter_list_count(&job->list) == 0 && job->list.glob)
        fprintf(stderr,
                "sampler: warning: no counter matches the glob; leave it out to see them all\n");
    return counter_list_print(&job->list, args->json, args->every != 0, err) &&
           (fflush(stdout) == 0 || error_writing_stdout(err));
}

/* Waits a second for the process to end: a JVM removes its hsperfdata file and its socket shortly
 * before it exits. */
static bool has_ended(struct process *process) {
    for (int64_t since = clock_now(); process_refresh(process) && process->state != 'Z';)
        if (!clock_wait(since, SECOND))
            return false;
    return true;
}

static bool follow_jvm(struct target *target, void *context, struct error *err) {
    struct job *job = context;
    int64_t every = job->args->every;
    for (int64_t next = clock_now(), round = 0;; round++) {
        if (!fetch_counters(target, &job->list, job->is_by_thread, err))
            return round > 0 && has_ended(&target->process);
        if (every && !job->args->json)
            printf("%s%s\n", round ? "\n" : "", timestamp_format(clock_date(), true).text);
        if (!print(job, err))
            return false;
        if (!every)
            return true;
        next = next + every > clock_now() ? next + every : clock_now();
        clock_nanosleep(CLOCK_BOOTTIME, TIMER_ABSTIME,
                        &(struct timespec){next / SECOND, next % SECOND}, NULL);
    }
}

static bool read_recording_of(char *const *path, struct job *job, struct error *err) {
    struct profile profile = {.keeps = KEEP_COUNTERS};
    bool done = load_unfiltered(&profile, path, 1, err);
    if (done)
        counter_list_add_profile(&job->list, &profile);
    if (done && profile.series.keys.count == 0) {
        job->list.glob = NULL;
        fputs(
            "sampler: warning: the recording has no counters; record them with the agent's option "
            "counters=1s\n",
            stderr);
    }
    profile_free(&profile);
    return done && print(job, err);
}

enum exit_status counters_command(const struct args *args, struct error *err) {
    struct job job = {args,
                      {.glob = args->operand_count > 1 ? args->operands[1] : NULL},
                      args->convert.layout.split_count > 0};
    bool is_file;
    if (!operands_name_recording(args->operands[0], &is_file, err))
        return STATUS_BAD_USAGE;
    if (args->operand_count > 2)
        error_set(err, "%s: is one word too many; quote the glob", args->operands[2]);
    else if (is_file && args->every)
        error_set(
            err,
            "--every: a recording does not change; plot its counters with convert -o FILE.html");
    else if (is_file && job.is_by_thread)
        error_set(err, "--by thread: a recording has only the sums; name a running JVM");
    if (*err->text)
        return STATUS_BAD_USAGE;
    enum exit_status status = !is_file
                                  ? target_run_read_only(args->operands[0], follow_jvm, &job, err)
                              : read_recording_of(args->operands, &job, err) ? STATUS_DONE
                                                                             : STATUS_FAILED;
    counter_list_clear(&job.list);
    return status;
}
