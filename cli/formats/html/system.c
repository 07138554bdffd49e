/* The part of a page's JSON that has the CPU load, and what blocked threads waited for. */
#include "cli/formats/html/payload.h"
#include "cli/profile/cpu_load.h"
#include "cli/profile/io_waits.h"

/* The page plots this many JVMs at most. */
enum { MOST_JVMS = 3 };

static void put_reading(json_object *array, const struct payload *payload,
                        const struct cpu_reading *reading) {
    const uint64_t values[] = {reading->time.to - reading->time.from,
                               reading->cpus,
                               reading->process,
                               cpu_reading_others(reading),
                               reading->steal,
                               reading->quota.time,
                               reading->quota.period,
                               reading->throttled_periods,
                               reading->throttled_time};
    add_number(array, (int64_t)(reading->time.from - payload->extent.from) / TICK_NANOS);
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        add_number(array, (int64_t)values[i]);
}

static void put_load(json_object *loads, const struct payload *payload, uint32_t jvm) {
    const struct buffer *list = &payload->profile->cpu_readings;
    const struct cpu_reading *readings = (const struct cpu_reading *)list->data;
    json_object *entry = json_put_object(loads, NULL), *array = json_put_array(entry, "readings");
    json_put_number(entry, "jvm", jvm);
    for (size_t i = 0; i < list->size / sizeof *readings; i++)
        if (readings[i].jvm == jvm)
            put_reading(array, payload, &readings[i]);
}

/* A JVM that had all the CPU time that it wanted needs no plot. Those that were throttled come
 * first. */
static void put_loads(json_object *loads, const struct payload *payload) {
    const struct profile *profile = payload->profile;
    for (int wants_throttled = 1; wants_throttled >= 0; wants_throttled--) {
        for (uint32_t jvm = 0;
             jvm < profile->jvms.keys.count && json_object_array_length(loads) < MOST_JVMS; jvm++) {
            struct cpu_load load = cpu_load_of(profile, jvm);
            if ((load.throttled_time > 0) == wants_throttled && load.nanos &&
                (load.throttled_time || load.quota.period || cpu_load_is_saturated(&load)))
                put_load(loads, payload, jvm);
        }
    }
}

void payload_put_system(json_object *all, const struct payload *payload) {
    const struct profile *profile = payload->profile;
    put_loads(json_put_array(all, "cpuLoads"), payload);
    /* A target of samples that the filters left out must not get into the page. */
    json_object *names = json_put_array(all, "ioWaits");
    size_t count;
    const struct row *rows = profile_rows(profile, &count);
    for (size_t i = 0; i < count; i++) {
        uint32_t io = rows[i].key.io;
        if (!io || json_object_array_get_idx(names, io))
            continue;
        json_object *pair = json_object_new_array();
        add_text(pair, io_waits_call_text(profile, io).text);
        add_text(pair, io_waits_target(profile, io));
        json_object_array_put_idx(names, io, pair);
    }
}
