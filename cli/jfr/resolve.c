#include "cli/jfr/resolve.h"

#include "cli/profile/timeline_events.h"
#include "cli/profile/unmounted.h"
#include "cli/profile/virtual_threads.h"
#include "common/hash.h"
#include <inttypes.h>

/* A bit in a cached number. It marks a stack as a placeholder for a missing one, and a thread as
 * selected. */
static const uint64_t FLAG = (uint64_t)1 << 63;

void resolve_begin(struct resolver *resolver, struct profile *profile, struct pools *pools,
                   uint32_t jvm) {
    *resolver = (struct resolver){.profile = profile, .pools = pools, .jvm = jvm};
    resolver->no_context.is_selected = selection_has_context(&profile->selection, "", "");
    frame_reader_begin(&resolver->frame_reader, profile, pools);
}

bool resolve_end(struct resolver *resolver) {
    frame_reader_end(&resolver->frame_reader);
    map_free(&resolver->stacks);
    map_free(&resolver->threads);
    map_free(&resolver->mounted);
    map_free(&resolver->classes);
    map_free(&resolver->leaves);
    map_free(&resolver->uneven);
    map_free(&resolver->contexts);
    buffer_free(&resolver->mounted_list);
    buffer_free(&resolver->context_list);
    buffer_free(&resolver->frames);
    return !resolver->out_of_memory && !resolver->frame_reader.out_of_memory;
}

/* Caches number + 1, since a map cannot hold 0, and returns that. */
static uint64_t remember(struct resolver *resolver, struct map *map, uint64_t id, uint64_t number) {
    resolver->out_of_memory |= !map_put(map, id, number + 1);
    return number + 1;
}

static uint32_t placeholder(struct resolver *resolver, const char *name) {
    uint32_t frame = profile_add_marker(resolver->profile, name);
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
        return placeholder(resolver, "[incomplete: no stack]");

    size_t count = declared < LIMIT_FRAMES ? declared : LIMIT_FRAMES;
    size_t depth =
        frame_reader_read(&resolver->frame_reader, field->type, &count, &resolver->frames);
    uint32_t *frames = (uint32_t *)resolver->frames.data;
    if (resolver->frame_reader.out_of_memory)
        return 0;
    if (count < declared || (value_named(trace, "truncated") &&
                             !profile_marks_truncation(resolver->profile, frames[depth - 1])))
        frames[depth++] = profile_add_marker(resolver->profile, "[truncated]");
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
            stack = placeholder(resolver, "[incomplete: no stack]");
        else
            stack = placeholder(resolver, "[incomplete: lost from the file]") | FLAG;
        known = remember(resolver, &resolver->stacks, id, stack);
    }
    *missing = known & FLAG;
    return (uint32_t)(known - 1);
}

static uint64_t read_thread(struct resolver *resolver, const struct record *event, int field) {
    struct profile *profile = resolver->profile;
    struct thread thread = {.jvm = resolver->jvm};
    struct record entry;
    struct text text;
    const char *name = "unnamed";
    if (pools_follow(resolver->pools, event, field, &entry)) {
        thread.id = value_named(&entry, "osThreadId");
        if (*pools_named_text(resolver->pools, &entry, "javaName", &text) ||
            *pools_named_text(resolver->pools, &entry, "osName", &text))
            name = text.bytes;
        else if (value_named(&entry, "virtual"))
            name = "virtual";
    }
    thread.name = profile_add_name(profile, name);
    name = profile_name(profile, thread.name);
    return (selection_has_thread(&profile->selection, name, thread.id) ? FLAG : 0) |
           profile_add_thread(profile, thread);
}

uint32_t resolve_thread(struct resolver *resolver, const struct record *event, int field,
                        bool *selected) {
    uint64_t id = value_number(event, field), known = map_get(&resolver->threads, id);
    if (!known)
        known = remember(resolver, &resolver->threads, id, read_thread(resolver, event, field));
    *selected = known & FLAG;
    return (uint32_t)(known - 1);
}

uint32_t resolve_unmounted(struct resolver *resolver, bool *selected) {
    struct profile *profile = resolver->profile;
    if (!resolver->unmounted)
        resolver->unmounted =
            1 + profile_add_thread(
                    profile,
                    (struct thread){resolver->jvm, profile_add_name(profile, UNMOUNTED_THREAD), 0});
    *selected = selection_has_thread(&profile->selection, UNMOUNTED_THREAD, 0);
    return resolver->unmounted - 1;
}

uint32_t resolve_class(struct resolver *resolver, const struct record *event, int field) {
    uint64_t id = value_number(event, field), known = map_get(&resolver->classes, id);
    if (!known)
        known = remember(resolver, &resolver->classes, id,
                         frame_reader_class(&resolver->frame_reader, event, field));
    return (uint32_t)(known - 1);
}

uint32_t resolve_leaf(struct resolver *resolver, uint32_t stack, uint32_t frame) {
    uint64_t key = (uint64_t)stack << 32 | frame, known = map_get(&resolver->leaves, key);
    if (!known)
        known = remember(resolver, &resolver->leaves, key,
                         profile_add_leaf(resolver->profile, stack, frame));
    return (uint32_t)(known - 1);
}

uint32_t resolve_uneven(struct resolver *resolver, uint32_t stack) {
    struct profile *profile = resolver->profile;
    uint64_t known = map_get(&resolver->uneven, stack);
    if (!known)
        known =
            remember(resolver, &resolver->uneven, stack,
                     profile_add_root(profile, stack, profile_add_marker(profile, UNEVEN_MARKER)));
    return (uint32_t)(known - 1);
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
        pools_named_text(resolver->pools, &entry, "javaName", &name);
    }
    struct mounted mounted = {
        .group = virtual_threads_find_group(profile, thread.jvm, name.bytes, thread.id) + 1,
        .id = thread.id};
    mounted.is_selected = selection_has_thread(&profile->selection, name.bytes, thread.id);
    if (profile->keeps_mounted) {
        thread.name = profile_add_name(profile, name.bytes);
        mounted.thread = profile_add_thread(profile, thread) + 1;
    } else if (profile->lists_virtual) {
        mounted.thread =
            virtual_threads_list(profile, mounted.group - 1, thread.jvm, name.bytes, thread.id) + 1;
    }
    return mounted;
}

/* The cached item for that id, or NULL. The map holds offsets into the list, plus one. */
static const void *listed(const struct map *map, const struct buffer *list, uint64_t id) {
    uint64_t place = map_get(map, id);
    return place ? list->data + place - 1 : NULL;
}

static void add_to_list(struct resolver *resolver, struct map *map, struct buffer *list,
                        uint64_t id, const void *item, size_t size) {
    buffer_append(list, item, size);
    resolver->out_of_memory |= list->failed;
    if (!list->failed)
        remember(resolver, map, id, list->size - size);
}

struct mounted resolve_mounted(struct resolver *resolver, const struct record *event, int field) {
    uint64_t id = value_number(event, field);
    const struct mounted *known =
        id ? listed(&resolver->mounted, &resolver->mounted_list, id) : NULL;
    if (known || !id)
        return known ? *known : (struct mounted){0};
    struct mounted mounted = read_mounted(resolver, event, field);
    add_to_list(resolver, &resolver->mounted, &resolver->mounted_list, id, &mounted,
                sizeof mounted);
    return mounted;
}

uint32_t resolve_thread_name(struct resolver *resolver, const struct record *event,
                             const char *field) {
    struct record entry;
    struct text text;
    if (!pools_follow_named(resolver->pools, event, field, &entry))
        return 0;
    if (!*pools_named_text(resolver->pools, &entry, "javaName", &text) &&
        !*pools_named_text(resolver->pools, &entry, "osName", &text))
        snprintf(text.bytes, sizeof text.bytes, "virtual #%" PRIu64,
                 value_named(&entry, "javaThreadId"));
    return profile_add_name(resolver->profile, text.bytes);
}

uint64_t resolve_owner_key(const struct resolver *resolver, uint32_t thread,
                           struct mounted mounted) {
    const struct profile *profile = resolver->profile;
    if (profile_failed(profile))
        return 0;
    return slow_owner_key(profile_jvms(profile, NULL)[resolver->jvm].key,
                          mounted.group ? mounted.id : profile_threads(profile, NULL)[thread].id,
                          mounted.group);
}

uint32_t resolve_ids(struct resolver *resolver, const struct record *event, int field) {
    struct record entry;
    struct text trace, span;
    char both[2 * TRACE_DIGITS];
    if (!pools_follow(resolver->pools, event, field, &entry) ||
        !*pools_named_text(resolver->pools, &entry, "traceId", &trace))
        return 0;
    snprintf(both, sizeof both, "%32.32s-%16.16s", trace.bytes,
             pools_named_text(resolver->pools, &entry, "spanId", &span));
    return profile_add_name(resolver->profile, both);
}

/* Equal within a chunk for equal contexts, and 0 for none. Format 1 has the context in a pool. */
static uint64_t context_key(struct resolver *resolver, const struct record *event, int field) {
    struct record entry;
    if (field < 0 || event->type->fields[field].is_pooled ||
        !pools_follow(resolver->pools, event, field, &entry))
        return value_number(event, field);
    uint64_t key = 0;
    for (size_t i = 0; i < entry.type->field_count; i++)
        key = entry.values[i] ? hash_word(hash_word(key, i), entry.values[i]) : key;
    return key;
}

struct trace_context resolve_context(struct resolver *resolver, const struct record *event,
                                     int field) {
    struct profile *profile = resolver->profile;
    uint64_t id = context_key(resolver, event, field);
    const struct trace_context *known =
        id ? listed(&resolver->contexts, &resolver->context_list, id) : &resolver->no_context;
    struct record entry;
    if (known || !pools_follow(resolver->pools, event, field, &entry))
        return known ? *known : resolver->no_context;
    struct text text;
    struct trace_context context = {.is_any = true};
    context.tag =
        profile_add_name(profile, pools_named_text(resolver->pools, &entry, "tag", &text));
    const char *trace = pools_named_text(resolver->pools, &entry, "traceId", &text);
    context.trace_key = trace[strspn(trace, "0")] ? hash_bytes(0, trace, text.size) : 0;
    context.is_selected =
        selection_has_context(&profile->selection, profile_name(profile, context.tag), trace);
    context.ids = profile->keeps_ids ? resolve_ids(resolver, event, field) : 0;
    add_to_list(resolver, &resolver->contexts, &resolver->context_list, id, &context,
                sizeof context);
    return context;
}
