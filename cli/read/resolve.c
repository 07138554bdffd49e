#include "cli/read/resolve.h"

#include "cli/profile/virtual.h"
#include <stdio.h>
#include <string.h>

/* Set beside a remembered stack's number if it stands in for a missing one. */
static const uint64_t MISSING = (uint64_t)1 << 63;

void resolve_begin(struct resolver *resolver, struct profile *profile, struct pools *pools,
                   uint32_t jvm) {
    const struct type *frame_types = metadata_find(pools->metadata, "jdk.types.FrameType");
    *resolver = (struct resolver){.profile = profile, .pools = pools, .jvm = jvm};
    resolver->native_means_c = pools_contain(pools, frame_types, "C++");
}

void resolve_end(struct resolver *resolver) {
    map_free(&resolver->stacks);
    map_free(&resolver->methods);
    map_free(&resolver->threads);
    map_free(&resolver->mounted);
    map_free(&resolver->cpu_waits);
    buffer_free(&resolver->frames);
}

static void remember(struct resolver *resolver, struct map *map, uint64_t id, uint64_t number) {
    resolver->out_of_memory |= !map_put(map, id, number + 1);
}

static void text_of(struct resolver *resolver, const struct record *record, const char *field,
                    struct text *out) {
    pools_text(resolver->pools, record, metadata_field(record->type, field), out);
}

static bool follow(struct resolver *resolver, const struct record *record, const char *field,
                   struct record *out) {
    return pools_follow(resolver->pools, record, metadata_field(record->type, field), out);
}

static uint32_t marker(struct resolver *resolver, const char *name) {
    char text[64];
    snprintf(text, sizeof text, "%s", name);
    return profile_add_frame(resolver->profile, text, KIND_MARKER);
}

static bool is_c_frame(struct resolver *resolver, const struct record *frame) {
    struct text type;
    text_of(resolver, frame, "type", &type);
    return strcmp(type.bytes, "C++") == 0 || strcmp(type.bytes, "Kernel") == 0 ||
           (strcmp(type.bytes, "Native") == 0 && resolver->native_means_c);
}

static uint32_t name_frame(struct resolver *resolver, const struct record *frame) {
    struct record method, holder;
    struct text name, class_name;
    if (!follow(resolver, frame, "method", &method))
        return marker(resolver, "[unknown method]");
    text_of(resolver, &method, "name", &name);
    if (name.size == 0)
        return marker(resolver, "[unknown method]");
    class_name.bytes[0] = '\0';
    if (follow(resolver, &method, "type", &holder))
        text_of(resolver, &holder, "name", &class_name);

    if (strcmp(class_name.bytes, MARKER_CLASS) == 0)
        return profile_add_frame(resolver->profile, name.bytes, KIND_MARKER);
    if (!class_name.bytes[0] || is_c_frame(resolver, frame))
        return profile_add_frame(resolver->profile, name.bytes, KIND_NATIVE);
    for (char *slash = class_name.bytes; (slash = strchr(slash, '/'));)
        *slash = '.';
    char full[2 * sizeof name.bytes];
    snprintf(full, sizeof full, "%s.%s", class_name.bytes, name.bytes);
    return profile_add_frame(resolver->profile, full, KIND_JAVA);
}

/* Returns the frame's number plus one, or 0 past the limit on work. Keeps the cursor's place. */
static uint64_t look_up_method(struct resolver *resolver, const struct record *frame, uint64_t id) {
    struct input *in = resolver->pools->in;
    uint64_t known = map_get(&resolver->methods, id);
    if (known || input_exhausted(in))
        return known;
    uint64_t place = input_tell(in), number = name_frame(resolver, frame);
    remember(resolver, &resolver->methods, id, number);
    input_seek(in, place, UINT64_MAX);
    return number + 1;
}

/* Fills `frames` from an array of them at the cursor. Returns how many could be read. */
static size_t read_frames(struct resolver *resolver, const struct type *type, uint32_t *frames,
                          size_t count) {
    int method_field = metadata_field(type, "method");
    for (size_t i = 0; i < count; i++) {
        struct record frame;
        if (!value_read_record(resolver->pools->in, type, &frame))
            return i;
        uint64_t id = value_number(&frame, method_field);
        /* The JDK's ids differ mostly in their high bits. */
        struct map_entry *recent = &resolver->recent_methods[(id ^ id >> 14) % RECENT_METHODS];
        if (recent->key != id || !recent->value)
            *recent = (struct map_entry){id, look_up_method(resolver, &frame, id)};
        if (!recent->value)
            return i;
        frames[i] = (uint32_t)(recent->value - 1);
    }
    return count;
}

static bool is_root_marker(const struct profile *profile, uint32_t frame) {
    const char *name = profile_frame_name(profile, frame, NULL);
    return strcmp(name, "[truncated]") == 0 || strstr(name, "[incomplete") == name;
}

static uint32_t stand_in(struct resolver *resolver, const char *name) {
    uint32_t frame = marker(resolver, name);
    return profile_add_stack(resolver->profile, &frame, 1);
}

static uint32_t read_stack(struct resolver *resolver, const struct record *trace) {
    struct input *in = resolver->pools->in;
    int index = metadata_field(trace->type, "frames");
    const struct field *field = index < 0 ? NULL : &trace->type->fields[index];
    uint64_t declared = 0;
    if (field && field->is_array && field->encoding == ENCODING_FIELDS) {
        input_seek(in, trace->values[index], UINT64_MAX);
        declared = input_count(in);
    }
    if (declared == 0)
        return stand_in(resolver, "[incomplete: no stack]");

    size_t depth = declared < LIMIT_FRAMES ? declared : LIMIT_FRAMES;
    uint32_t *frames = (uint32_t *)buffer_reserve(&resolver->frames, (depth + 1) * sizeof *frames);
    if (!frames) {
        resolver->out_of_memory = true;
        return 0;
    }
    depth = read_frames(resolver, field->type, frames, depth);
    if (depth < declared ||
        (value_named(trace, "truncated") && !is_root_marker(resolver->profile, frames[depth - 1])))
        frames[depth++] = marker(resolver, "[truncated]");
    return profile_add_stack(resolver->profile, frames, depth);
}

uint32_t resolve_stack(struct resolver *resolver, const struct record *event, int field,
                       bool *missing) {
    uint64_t id = value_number(event, field), known = map_get(&resolver->stacks, id);
    if (!known) {
        struct record trace;
        uint64_t stack;
        if (pools_follow(resolver->pools, event, field, &trace))
            stack = read_stack(resolver, &trace);
        else if (id == 0)
            stack = stand_in(resolver, "[incomplete: no stack]");
        else
            stack = stand_in(resolver, "[incomplete: lost from the file]") | MISSING;
        remember(resolver, &resolver->stacks, id, stack);
        known = stack + 1;
    }
    *missing = known & MISSING;
    return (uint32_t)(known - 1);
}

uint32_t resolve_thread(struct resolver *resolver, const struct record *event, int field) {
    uint64_t id = value_number(event, field), known = map_get(&resolver->threads, id);
    if (known)
        return (uint32_t)(known - 1);
    struct thread thread = {.jvm = resolver->jvm};
    struct record entry;
    struct text name;
    name.size = 0;
    if (pools_follow(resolver->pools, event, field, &entry)) {
        thread.id = value_named(&entry, "osThreadId");
        text_of(resolver, &entry, "javaName", &name);
        if (name.size == 0)
            text_of(resolver, &entry, "osName", &name);
    }
    if (name.size == 0)
        snprintf(name.bytes, sizeof name.bytes, "unnamed");
    thread.name = profile_add_name(resolver->profile, name.bytes);
    uint32_t number = profile_add_thread(resolver->profile, thread);
    remember(resolver, &resolver->threads, id, number);
    return number;
}

uint32_t resolve_cpu_wait(struct resolver *resolver, uint32_t stack) {
    uint64_t known = map_get(&resolver->cpu_waits, stack);
    if (known)
        return (uint32_t)(known - 1);
    uint32_t number =
        profile_add_leaf(resolver->profile, stack, marker(resolver, "[waiting for CPU]"));
    remember(resolver, &resolver->cpu_waits, stack, number);
    return number;
}

static struct mounted read_mounted(struct resolver *resolver, const struct record *event,
                                   int field) {
    struct profile *profile = resolver->profile;
    struct thread thread = {.jvm = resolver->jvm};
    struct record entry;
    struct text name;
    name.bytes[0] = '\0';
    if (pools_follow(resolver->pools, event, field, &entry)) {
        thread.id = value_named(&entry, "javaThreadId");
        text_of(resolver, &entry, "javaName", &name);
    }
    struct mounted mounted = {
        .family = virtual_join_family(profile, thread.jvm, name.bytes, thread.id) + 1};
    if (profile->keeps_mounted) {
        thread.name = profile_add_name(profile, name.bytes);
        mounted.thread = profile_add_thread(profile, thread) + 1;
    }
    return mounted;
}

struct mounted resolve_mounted(struct resolver *resolver, const struct record *event, int field) {
    uint64_t id = value_number(event, field), known = id ? map_get(&resolver->mounted, id) : 0;
    if (known || !id)
        return (struct mounted){.family = (uint32_t)known, .thread = (uint32_t)(known >> 32)};
    struct mounted mounted = read_mounted(resolver, event, field);
    resolver->out_of_memory |=
        !map_put(&resolver->mounted, id, (uint64_t)mounted.thread << 32 | mounted.family);
    return mounted;
}
