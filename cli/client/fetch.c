#include "cli/client/fetch.h"

#include "cli/attach/perfdata.h"
#include "cli/base/clock.h"
#include "cli/profile/calls.h"
#include "common/control.h"
#include "common/perfdata.h"
#include <stdlib.h>
#include <string.h>

#define RETRY_TIMEOUT (300 * MILLISECOND)

bool fetch_calls(struct target *target, struct profile *profile, struct error *err) {
    if (!target_connect(target, false, err) || !target_request(target, "calls", "", err))
        return false;
    while (target_receive(target, err)) {
        if (control_find(&target->reply, "end")) {
            if (target_poll_status(target) &&
                strcmp(target_value(target, "option.calls"), "off") != 0)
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

static bool ask_for_counters(struct target *target, struct counter_list *list, bool is_by_thread,
                             struct error *err) {
    if (!target_request(target, "counters", is_by_thread ? "thread" : "", err))
        return false;
    while (target_receive(target, err)) {
        if (control_find(&target->reply, "end"))
            return true;
        counter_list_add(
            list, (struct counter_value){.name = target_value(target, "name"),
                                         .kind = target_value(target, "kind"),
                                         .unit = target_value(target, "unit"),
                                         .text = control_find(&target->reply, "text"),
                                         .value = strtoll(target_value(target, "value"), NULL, 10),
                                         .thread = control_find(&target->reply, "thread"),
                                         .id = (int64_t)target_number(target, "id")});
    }
    return false;
}

/* Retries briefly on a fault, which can mean that the JVM was just adding an entry. */
static struct perfdata read_perfdata(struct target *target, const struct mappings *mappings,
                                     struct counter_list *list) {
    struct buffer bytes = {0};
    struct perfdata data;
    int64_t since = clock_now();
    do {
        counter_list_clear(list);
        bool is_read = perfdata_read(&target->process, mappings, &bytes);
        data = is_read ? perfdata_open(bytes.data, bytes.size)
                       : (struct perfdata){.fault = "cannot be opened, or was removed"};
        for (struct perf_entry entry; perfdata_next(&data, &entry);)
            counter_list_add(list, (struct counter_value){entry.name, perf_kind_names[entry.kind],
                                                          perf_unit_names[entry.unit], entry.text,
                                                          .value = entry.value});
    } while (data.fault && clock_wait(since, RETRY_TIMEOUT));
    buffer_free(&bytes);
    return data;
}

/* The agent updates its counters in the file only while it records with `counters` on. */
static bool has_stale_values(struct target *target) {
    return target_poll_status(target) &&
           (!target_is_recording(target) ||
            strcmp(target_value(target, "option.counters"), "off") == 0);
}

bool fetch_counters(struct target *target, struct counter_list *list, bool is_by_thread,
                    struct error *err) {
    struct mappings mappings;
    if (!mappings_read(&target->process, &mappings) && !process_check(&target->process, err))
        return false;
    if (!mappings.jvm)
        return error_set(err, "is no HotSpot JVM; sampler ps lists those");
    bool has_file = *mappings.perfdata && !is_by_thread;
    struct perfdata data = has_file ? read_perfdata(target, &mappings, list) : (struct perfdata){0};
    /* The agent also has the counters that found no room in the file. */
    if (mappings.has_agent && target->process.state != 'T' &&
        (!has_file || data.fault || data.has_overflowed || has_stale_values(target)) &&
        target_try_connect(target)) {
        counter_list_clear(list);
        return ask_for_counters(target, list, is_by_thread, err);
    }
    if (is_by_thread)
        return error_set(
            err, "--by thread: needs the agent and its socket; load it with sampler start %d",
            target->process.pid);
    if (!has_file)
        return error_set(err,
                         "has no hsperfdata file (-XX:-UsePerfData, -XX:+PerfDisableSharedMem or a "
                         "read-only /tmp); after sampler start %d, its agent can list them",
                         target->process.pid);
    return !data.fault || error_set(err,
                                    "its file %.300s %s; try again, or after sampler start %d its "
                                    "agent can list them",
                                    mappings.perfdata, data.fault, target->process.pid);
}
