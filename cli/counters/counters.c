#include "cli/counters/counters.h"

#include "cli/attach/perfdata.h"
#include "cli/clock.h"
#include "cli/counters/listing.h"
#include "cli/live/target.h"
#include "cli/load.h"
#include "cli/profile/beside.h"
#include "cli/profile/moment.h"
#include "common/control.h"
#include "common/perfdata.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define STARTING_PATIENCE (300 * MILLISECOND)

struct job {
    const struct request *request;
    struct listing listing;
    bool is_by_thread;
};

static bool ask_agent(struct target *target, struct job *job, struct error *err) {
    if (!target_ask(target, "counters", job->is_by_thread ? "thread" : "", err))
        return false;
    while (target_receive(target, err)) {
        if (control_find(&target->reply, "end"))
            return true;
        listing_add(&job->listing,
                    (struct reading){.name = target_value(target, "name"),
                                     .kind = target_value(target, "kind"),
                                     .unit = target_value(target, "unit"),
                                     .text = control_find(&target->reply, "text"),
                                     .value = strtoll(target_value(target, "value"), NULL, 10),
                                     .thread = control_find(&target->reply, "thread"),
                                     .id = (int64_t)target_number(target, "id")});
    }
    return false;
}

/* A JVM that is adding an entry is done in a moment. */
static struct perfdata read_file(struct target *target, const struct mapped *mapped,
                                 struct job *job) {
    struct buffer bytes = {0};
    struct perfdata data;
    int64_t since = clock_now();
    do {
        listing_clear(&job->listing);
        bool is_read = perfdata_read(&target->process, mapped, &bytes);
        data = is_read ? perfdata_open(bytes.data, bytes.size)
                       : (struct perfdata){.fault = "cannot be opened, or was removed"};
        for (struct perf_entry entry; perfdata_next(&data, &entry);)
            listing_add(&job->listing, (struct reading){entry.name, perf_kind_names[entry.kind],
                                                        perf_unit_names[entry.unit], entry.text,
                                                        .value = entry.value});
    } while (data.fault && clock_wait(since, STARTING_PATIENCE));
    buffer_free(&bytes);
    return data;
}

/* The agent writes to the file only in each period of a recording. */
static bool has_stale_values(struct target *target) {
    return target_glance(target) && (!target_is_recording(target) ||
                                     strcmp(target_value(target, "option.counters"), "off") == 0);
}

static bool read_jvm(struct target *target, struct job *job, struct error *err) {
    struct mapped mapped;
    if (!mapped_read(&target->process, &mapped) && !process_check(&target->process, err))
        return false;
    if (!mapped.jvm)
        return error_set(err, "is no HotSpot JVM; sampler ps lists those");
    bool has_file = *mapped.perfdata && !job->is_by_thread;
    struct perfdata data = has_file ? read_file(target, &mapped, job) : (struct perfdata){0};
    /* The agent also has the counters that found no room in the file. */
    if (mapped.has_agent && target->process.state != 'T' &&
        (!has_file || data.fault || data.has_overflowed || has_stale_values(target)) &&
        target_dial(target)) {
        listing_clear(&job->listing);
        return ask_agent(target, job, err);
    }
    if (job->is_by_thread)
        return error_set(
            err, "--by thread: needs the agent and its socket; load it with sampler start %d",
            target->process.pid);
    if (!has_file)
        return error_set(err,
                         "has no hsperfdata file (-XX:-UsePerfData, -XX:+PerfDisableSharedMem or a "
                         "read-only /tmp); after sampler start %d, its agent can tell",
                         target->process.pid);
    return !data.fault || error_set(err,
                                    "its file %.300s %s; try again, or after sampler start %d its "
                                    "agent can tell",
                                    mapped.perfdata, data.fault, target->process.pid);
}

static bool print(struct job *job, struct error *err) {
    const struct request *request = job->request;
    if (listing_count(&job->listing) == 0 && job->listing.glob)
        fprintf(stderr,
                "sampler: warning: no counter matches the glob; leave it out to see them all\n");
    return listing_print(&job->listing, request->json, request->every != 0, err) &&
           (fflush(stdout) == 0 ||
            error_set(err, "standard output: cannot write: %s", strerror(errno)));
}

/* A JVM removes its file and its socket a moment before that. */
static bool has_ended(struct process *process) {
    for (int64_t since = clock_now(); process_refresh(process) && process->state != 'Z';)
        if (!clock_wait(since, SECOND))
            return false;
    return true;
}

static bool follow_jvm(struct target *target, void *context, struct error *err) {
    struct job *job = context;
    int64_t every = job->request->every;
    for (int64_t next = clock_now(), round = 0;; round++) {
        if (!read_jvm(target, job, err))
            return round > 0 && has_ended(&target->process);
        if (every && !job->request->json)
            printf("%s%s\n", round ? "\n" : "", moment_format(clock_date(), true).text);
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
    struct profile profile = {.keeps_counters = true};
    bool done = load_without_samples(&profile, path, err);
    size_t count, jvm_count;
    const struct series *all = keyed_rows(&profile.series, &count);
    const struct jvm *jvms = profile_jvms(&profile, &jvm_count);
    for (size_t i = 0; done && i < count; i++)
        listing_add(&job->listing,
                    (struct reading){
                        profile_name(&profile, all[i].name), profile_name(&profile, all[i].kind),
                        profile_name(&profile, all[i].unit),
                        all[i].text ? profile_name(&profile, all[i].text - 1) : NULL, all[i].value,
                        NULL, jvm_count > 1 ? (int64_t)jvms[all[i].jvm].pid : 0});
    if (done && count == 0) {
        job->listing.glob = NULL;
        fputs(
            "sampler: warning: the recording has no counters; record them with the agent's option "
            "counters=1s\n",
            stderr);
    }
    profile_free(&profile);
    return done && print(job, err);
}

enum status counters_run(const struct request *request, struct error *err) {
    struct job job = {request,
                      {.glob = request->operand_count > 1 ? request->operands[1] : NULL},
                      request->layout.split_count > 0};
    bool is_file;
    if (!load_means_file(request->operands[0], &is_file, err))
        return STATUS_BAD_USAGE;
    if (request->operand_count > 2)
        error_set(err, "%s: is one word too many; quote the glob", request->operands[2]);
    else if (is_file && request->every)
        error_set(
            err,
            "--every: a recording has stood still; plot its counters with convert -o FILE.html");
    else if (is_file && job.is_by_thread)
        error_set(err, "--by thread: a recording has only the sums; name a running JVM");
    if (*err->text)
        return STATUS_BAD_USAGE;
    enum status status = !is_file ? target_look(request->operands[0], follow_jvm, &job, err)
                         : read_recording_of(request->operands, &job, err) ? STATUS_DONE
                                                                           : STATUS_FAILED;
    listing_clear(&job.listing);
    return status;
}
