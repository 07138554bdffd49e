#include "cli/read/events.h"

#include "cli/profile/name.h"
#include "cli/profile/virtual.h"
#include "cli/read/resolve.h"
#include "common/jfr/schema.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const uint64_t MAX_WEIGHT = (uint64_t)LIMIT_WEIGHT_DAYS * 24 * 3600 * 1000000000;

struct reader {
    struct chunk *chunk;
    struct recording *recording;
    struct profile *profile;
    struct resolver resolver;
    struct map vm_tags; /* From a pool id to the name's number plus one, over its activity. */
    struct map states;  /* From a pool id to the state plus one. */
    uint64_t event_offset;
};

/* How the events of one type are read. Field indexes are -1 where the type has no such field. */
struct plan {
    void (*read)(struct reader *reader, const struct plan *plan, const struct record *event);
    enum activity activity; /* What the type says of its samples. */
    int thread, mounted, stack, state, weight, vm_tag;
};

static enum activity activity_of_tag(const char *name) {
    static const char *const names[] = {VM_TAGS(SCHEMA_AS_NAME)};
    for (int tag = 0; tag < VM_TAG_COUNT; tag++)
        if (strcmp(name, names[tag]) == 0)
            return tag <= VM_STUB ? ACTIVITY_JAVA : ACTIVITY_NATIVE;
    return ACTIVITY_RUNNING;
}

static enum activity read_vm_tag(struct reader *reader, const struct record *event, int field,
                                 uint32_t *name) {
    uint64_t id = value_number(event, field), known = map_get(&reader->vm_tags, id);
    if (!known) {
        struct text text;
        pools_text(&reader->chunk->pools, event, field, &text);
        if (text.size == 0)
            snprintf(text.bytes, sizeof text.bytes, "unknown");
        known = (profile_add_name(reader->profile, text.bytes) + (uint64_t)1) << 8 |
                activity_of_tag(text.bytes);
        reader->resolver.out_of_memory |= !map_put(&reader->vm_tags, id, known);
    }
    *name = (uint32_t)((known >> 8) - 1);
    return (enum activity)(known & 0xff);
}

/* A state with a name that the agent does not write is STATE_OTHER. */
static enum thread_state read_state(struct reader *reader, const struct record *event, int field) {
    static const char *const names[] = {THREAD_STATES(SCHEMA_AS_NAME)};
    uint64_t id = value_number(event, field), known = map_get(&reader->states, id);
    if (!known) {
        struct text text;
        pools_text(&reader->chunk->pools, event, field, &text);
        known = STATE_OTHER + 1;
        for (int state = 0; state < THREAD_STATE_COUNT; state++)
            if (strcmp(text.bytes, names[state]) == 0)
                known = (uint64_t)state + 1;
        reader->resolver.out_of_memory |= !map_put(&reader->states, id, known);
    }
    return (enum thread_state)(known - 1);
}

/* Sets the key's state and VM tag. The event's type outranks its state. */
static enum activity classify(struct reader *reader, const struct plan *plan,
                              const struct record *event, struct row_key *key) {
    enum activity running = read_vm_tag(reader, event, plan->vm_tag, &key->vm_tag);
    enum thread_state state = read_state(reader, event, plan->state);
    if (plan->activity == ACTIVITY_RUNNING) {
        /* async-profiler's wall-clock mode gives this state to any thread that is not running. */
        key->state = state == STATE_SLEEPING ? STATE_OTHER : STATE_RUNNING;
        return state == STATE_SLEEPING ? ACTIVITY_IDLE : running;
    }
    if (plan->activity == ACTIVITY_BLOCKED_IN_NATIVE)
        key->state = STATE_IN_NATIVE;
    else
        key->state = state == STATE_RUNNING ? STATE_OTHER : state;
    return plan->activity;
}

static void read_sample(struct reader *reader, const struct plan *plan,
                        const struct record *event) {
    struct amount amount = {
        .nanos = value_number(event, plan->weight), .events = 1, .untimed = plan->weight < 0};
    if (amount.nanos > MAX_WEIGHT) {
        damage_note(&reader->chunk->damage, reader->event_offset,
                    "a sample exceeds the limit of " LIMIT_TEXT(LIMIT_WEIGHT_DAYS) " days");
        return;
    }
    struct row_key key;
    unsigned activity = 1U << classify(reader, plan, event, &key);
    reader->profile->activities_seen |= activity;
    if (!(selection_activities(&reader->profile->selection) & activity))
        return;
    bool missing;
    key.stack = resolve_stack(&reader->resolver, event, plan->stack, &missing);
    if (key.state == STATE_WAITING_FOR_CPU)
        key.stack = resolve_cpu_wait(&reader->resolver, key.stack);
    key.thread = resolve_thread(&reader->resolver, event, plan->thread);
    struct mounted mounted = resolve_mounted(&reader->resolver, event, plan->mounted);
    key.mounted = mounted.thread;
    if (mounted.family)
        virtual_add_sample(reader->profile, mounted.family - 1, amount);
    reader->recording->stacks_missing += missing;
    profile_add_sample(reader->profile, key, amount);
}

static void read_settings(struct reader *reader, const struct plan *plan,
                          const struct record *event) {
    (void)plan;
    for (int i = 0; i < INTERVAL_COUNT; i++)
        profile_add_interval(reader->profile, (enum interval)i,
                             value_named(event, interval_specs[i].field));
    struct text globs;
    pools_text(&reader->chunk->pools, event, metadata_field(event->type, "threadFilter"), &globs);
    profile_add_thread_filter(reader->profile, globs.bytes);
}

static uint32_t add_name(struct profile *profile, const char *name) {
    struct text text;
    snprintf(text.bytes, sizeof text.bytes, "%s", name);
    return profile_add_name(profile, text.bytes);
}

static void read_health(struct reader *reader, const struct plan *plan,
                        const struct record *event) {
    (void)plan;
    for (size_t i = 0; i < event->type->field_count; i++) {
        const struct field *field = &event->type->fields[i];
        if (field->encoding != ENCODING_VARINT || field->is_pooled || field->is_array ||
            strcmp(field->name, "startTime") == 0 || strcmp(field->name, "duration") == 0)
            continue;
        struct health health = {.value = event->values[i]};
        health.name = add_name(reader->profile, field->name);
        health.description = add_name(reader->profile, field->description);
        health.unit = field->is_timespan      ? HEALTH_IN_NANOS
                      : field->is_data_amount ? HEALTH_IN_BYTES
                                              : HEALTH_IN_COUNTS;
        profile_add_health(reader->profile, health);
    }
}

static struct plan plan_for(const struct type *type) {
    static const struct {
        const char *event;
        void (*read)(struct reader *, const struct plan *, const struct record *);
        enum activity activity;
    } readers[] = {
        {"jdk.ExecutionSample", read_sample, ACTIVITY_RUNNING},
        {"jdk.NativeMethodSample", read_sample, ACTIVITY_BLOCKED_IN_NATIVE},
        {"sampler.WaitSample", read_sample, ACTIVITY_WAITING},
        {.event = "sampler.Settings", .read = read_settings},
        {.event = "sampler.Health", .read = read_health},
    };
    /* The JDK's own has no weight, comes at another rate, and may be of a running thread. */
    if (strcmp(type->name, "jdk.NativeMethodSample") == 0 && metadata_field(type, "weight") < 0)
        return (struct plan){0};
    for (size_t i = 0; i < sizeof readers / sizeof *readers; i++)
        if (strcmp(type->name, readers[i].event) == 0)
            return (struct plan){.read = readers[i].read,
                                 .activity = readers[i].activity,
                                 .thread = metadata_field(type, "sampledThread"),
                                 .mounted = metadata_field(type, "virtualThread"),
                                 .stack = metadata_field(type, "stackTrace"),
                                 .state = metadata_field(type, "state"),
                                 .weight = metadata_field(type, "weight"),
                                 .vm_tag = metadata_field(type, "vmTag")};
    return (struct plan){0};
}

/* The JDK writes "OpenJDK 64-Bit Server VM (17.0.9+9) for linux-amd64 ...". */
static const char *release_name(char *version) {
    char *open = strchr(version, '('), *close = open ? strchr(open, ')') : NULL;
    if (!close)
        return version;
    *close = '\0';
    return open + 1;
}

/* Samples need their JVM first, wherever in the chunk it is described. */
static void read_jvm(struct chunk *chunk, struct recording *recording, struct profile *profile) {
    const struct type *wanted = metadata_find(&chunk->metadata, "jdk.JVMInformation"), *type;
    struct chunk_cursor cursor = {0};
    do
        type = wanted ? chunk_next_event(chunk, &cursor) : NULL;
    while (type && type != wanted);

    struct jvm *jvm = &recording->jvm;
    struct record event;
    if (type && value_read_record(chunk->in, type, &event)) {
        struct text text;
        pools_text(&chunk->pools, &event, metadata_field(type, "javaArguments"), &text);
        const char *name = name_of_main(text.bytes);
        jvm->name = add_name(profile, *name ? name : "unknown");
        pools_text(&chunk->pools, &event, metadata_field(type, "jvmVersion"), &text);
        jvm->version = add_name(profile, release_name(text.bytes));
        jvm->pid = value_named(&event, "pid");
    } else if (!recording->knows_jvm) {
        *jvm = (struct jvm){.name = add_name(profile, "unknown")};
        jvm->version = add_name(profile, "");
    }
    recording->knows_jvm = true;
    jvm->start_nanos = chunk->start_nanos;
    jvm->recorded_nanos = chunk->duration_nanos;
}

bool events_read(struct chunk *chunk, struct recording *recording, struct profile *profile) {
    read_jvm(chunk, recording, profile);
    if (!selection_has_jvm(&profile->selection, profile_name(profile, recording->jvm.name),
                           recording->jvm.pid))
        return !profile_failed(profile);
    const struct metadata *metadata = &chunk->metadata;
    struct plan *plans = calloc(metadata->type_count, sizeof *plans);
    if (!plans)
        return false;
    for (size_t i = 0; i < metadata->type_count; i++)
        plans[i] = plan_for(&metadata->types[i]);

    struct reader reader = {.chunk = chunk, .recording = recording, .profile = profile};
    resolve_begin(&reader.resolver, profile, &chunk->pools,
                  profile_add_jvm(profile, recording->jvm));
    struct chunk_cursor cursor = {0};
    for (const struct type *type;
         !input_exhausted(chunk->in) && (type = chunk_next_event(chunk, &cursor));) {
        const struct plan *plan = &plans[type - metadata->types];
        struct record event;
        reader.event_offset = cursor.event;
        if (plan->read && value_read_record(chunk->in, type, &event))
            plan->read(&reader, plan, &event);
    }
    resolve_end(&reader.resolver);
    map_free(&reader.vm_tags);
    map_free(&reader.states);
    free(plans);
    return !reader.resolver.out_of_memory && !profile_failed(profile);
}
