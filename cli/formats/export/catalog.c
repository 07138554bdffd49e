#include "cli/formats/export/catalog.h"

#include "cli/profile/io_waits.h"
#include <stdlib.h>
#include <string.h>

void catalog_begin(struct catalog *catalog, const struct folded_lines *lines) {
    *catalog = (struct catalog){.lines = lines};
    catalog->of_frame = calloc(lines->profile->frames.keys.count + (size_t)1, sizeof(uint32_t));
    catalog_string(catalog, "");
}

bool catalog_failed(const struct catalog *catalog) {
    return !catalog->of_frame || catalog->strings.failed || catalog->stack.failed ||
           keyed_failed(&catalog->functions) || keyed_failed(&catalog->locations);
}

void catalog_free(struct catalog *catalog) {
    intern_free(&catalog->strings);
    keyed_free(&catalog->functions);
    keyed_free(&catalog->locations);
    buffer_free(&catalog->stack);
    free(catalog->of_frame);
}

uint32_t catalog_string(struct catalog *catalog, const char *text) {
    return intern_add(&catalog->strings, text, strlen(text));
}

static uint32_t add_location(struct catalog *catalog, struct function function,
                             struct location location) {
    location.function =
        keyed_add(&catalog->functions, &function, sizeof function, &function, sizeof function) + 1;
    return keyed_add(&catalog->locations, &location, sizeof location, &location, sizeof location) +
           1;
}

static uint32_t add_frame(struct catalog *catalog, uint32_t number) {
    const struct profile *profile = catalog->lines->profile;
    struct frame frame = profile_frames(profile, NULL)[number];
    struct function function = {catalog_string(catalog, profile_method_name(profile, frame.method)),
                                catalog_string(catalog, profile_name(profile, frame.file))};
    struct location location = {.line = frame.line, .kind = profile_frame_kind(profile, number)};
    location.label = catalog_string(catalog, profile_frame_name(profile, number, NULL));
    return add_location(catalog, function, location);
}

const uint32_t *catalog_stack(struct catalog *catalog, const struct folded_line *line,
                              size_t *depth) {
    struct stack_walk walk = profile_walk(catalog->lines->profile, line->stack);
    size_t group_size, room = (size_t)(walk.end - walk.at);
    const char *rest = intern_get(&catalog->lines->groups, line->group, &group_size), *root;
    room += group_size;
    uint32_t *start = (uint32_t *)buffer_reserve(&catalog->stack, room * sizeof *start);
    *depth = 0;
    if (catalog_failed(catalog))
        return NULL;
    uint32_t *at = start + room;
    for (size_t size; (size = folded_next_root(&rest, &root));) {
        uint32_t name = intern_add(&catalog->strings, root, size);
        *--at = add_location(catalog, (struct function){.name = name},
                             (struct location){.label = name, .kind = KIND_MARKER});
    }
    for (uint32_t frame; stack_next(&walk, &frame); *--at = catalog->of_frame[frame])
        if (!catalog->of_frame[frame])
            catalog->of_frame[frame] = add_frame(catalog, frame);
    *depth = (size_t)(start + room - at);
    return at;
}

size_t catalog_labels(const struct catalog *catalog, const struct folded_line *line,
                      struct label labels[MAX_LABELS]) {
    const struct profile *profile = catalog->lines->profile;
    struct row_key key = profile_rows(profile, NULL)[line->row].key;
    const struct thread *thread = profile_threads(profile, NULL) + key.thread;
    const char *vm_tag = profile_name(profile, key.vm_tag);
    size_t count = 0;
    labels[count++] = (struct label){"thread.name", .text = profile_name(profile, thread->name)};
    if (thread->id)
        labels[count++] = (struct label){"thread.id", .number = thread->id};
    labels[count++] = (struct label){"state", .text = state_names[key.state]};
    if (strcmp(vm_tag, "unknown") != 0)
        labels[count++] =
            (struct label){key.activity == ACTIVITY_LIVE ? "age" : "vm", .text = vm_tag};
    if (key.tag)
        labels[count++] = (struct label){"tag", .text = profile_name(profile, key.tag)};
    struct io_wait io = io_waits_get(profile, key.io);
    if (io.call)
        labels[count++] = (struct label){"syscall", .text = profile_name(profile, io.call)};
    if (io.descriptor)
        labels[count++] =
            (struct label){"descriptor", .text = profile_name(profile, io.descriptor)};
    if (io.target)
        labels[count++] = (struct label){"target", .text = profile_name(profile, io.target)};
    return count;
}

bool catalog_ids(const struct catalog *catalog, const struct folded_line *line,
                 struct span_ids *ids) {
    const struct profile *profile = catalog->lines->profile;
    const char *both = profile_name(profile, profile_rows(profile, NULL)[line->row].key.ids);
    return sscanf(both, "%32[0-9a-f]-%16[0-9a-f]", ids->trace, ids->span) == 2;
}

struct value_type catalog_value_type(const struct view *view, enum unit unit) {
    if (unit == UNIT_SAMPLES)
        return (struct value_type){view->pprof_count ? view->pprof_count : "samples", "count"};
    return (struct value_type){view->pprof_weight,
                               view->unit == UNIT_BYTES ? "bytes" : "nanoseconds"};
}
