#include "cli/base/name.h"
#include "cli/profile/java_name.h"
#include "cli/profile/profile.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { PACKED_FRAME_MAX_BYTES = 5 };

#define AGENT_LIBRARY "libsampler.so"

const char *const kind_names[] = {
    [KIND_JAVA] = "java", [KIND_NATIVE] = "native", [KIND_MARKER] = "", [KIND_CLASS] = "class"};

static bool has_stable_classes(const struct detail *detail) {
    return detail->stable_classes || detail->stable_names;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_or_inlined(enum frame_kind kind, const char *name) {
    size_t size = kind == KIND_MARKER ? strlen(name) : 0, suffix = strlen(OR_INLINED_SUFFIX);
    return size > suffix && *name == '[' && strcmp(name + size - suffix, OR_INLINED_SUFFIX) == 0;
}

/* Spells the method in "[pkg.Class.method or inlined]" as its own frame does. */
static void format_or_inlined(struct buffer *out, const char *marker, const struct detail *detail) {
    char *holder = strndup(marker + 1, strlen(marker + 1) - strlen(OR_INLINED_SUFFIX));
    char *dot = holder ? strrchr(holder, '.') : NULL;
    if (dot) {
        *dot = '\0';
        for (char *at = holder; (at = strchr(at, '.')) != NULL;)
            *at = '/';
        buffer_append_text(out, "[");
        java_name_class(out, holder, has_stable_classes(detail));
        buffer_append_text(out, ".");
        java_name_method(out, dot + 1, detail->stable_names);
    }
    buffer_append_text(out, dot ? OR_INLINED_SUFFIX : marker);
    free(holder);
}

/* The functions of the C API need no prefix: the application calls them by these names. */
static void format_function(struct profile *profile, const struct symbol *symbol) {
    const char *name = symbol->name, *offset = strstr(name, "+0x");
    if (symbol->holder && strcmp(symbol->holder, AGENT_LIBRARY) == 0 &&
        !starts_with(name, "sampler_"))
        buffer_append_text(&profile->scratch, AGENT_PREFIX);
    if (offset) {
        library_names_append(&profile->library_names, &profile->scratch, name,
                             (size_t)(offset - name), symbol->build_id);
        name = offset;
    }
    buffer_append_text(&profile->scratch, name);
}

/* Appends the symbol's name to profile->scratch. */
static void format_method(struct profile *profile, const struct symbol *symbol,
                          const struct detail *detail) {
    struct buffer *out = &profile->scratch;
    if (symbol->kind == KIND_CLASS) {
        java_name_class(out, symbol->holder, has_stable_classes(detail));
    } else if (symbol->kind == KIND_JAVA) {
        java_name_class(out, symbol->holder, has_stable_classes(detail));
        buffer_append_text(out, ".");
        java_name_method(out, symbol->name, detail->stable_names);
        if (detail->signatures && symbol->descriptor)
            java_name_parameters(out, symbol->descriptor);
    } else if (is_or_inlined(symbol->kind, symbol->name)) {
        format_or_inlined(out, symbol->name, detail);
    } else if (symbol->kind == KIND_NATIVE) {
        format_function(profile, symbol);
    } else {
        buffer_append_text(out, symbol->name);
    }
}

static uint32_t match_name(const struct selection *selection, const char *name) {
    return (globs_match_frame(&selection->includes, name) ? MATCHES_INCLUDE : 0) |
           (globs_match_frame(&selection->excludes, name) ? MATCHES_EXCLUDE : 0);
}

/* Returns the symbol's MATCHES_ bits. A glob may match its name with or without the parameters. */
static uint32_t match(struct profile *profile, const struct symbol *symbol, struct detail detail) {
    const struct selection *selection = &profile->selection;
    uint32_t matches = 0;
    if (!selection->includes.count && !selection->excludes.count)
        return 0;
    for (int signatures = 0; signatures <= profile->detail.signatures; signatures++) {
        detail.signatures = signatures;
        format_method(profile, symbol, &detail);
        matches |= match_name(selection, profile_take_scratch(profile));
    }
    return matches;
}

uint32_t profile_match_recorded(struct profile *profile, const struct symbol *symbol) {
    return has_stable_classes(&profile->detail) ? match(profile, symbol, (struct detail){0}) : 0;
}

/* Collapsed stacks and pprof give a function no library. A recording that is read later does. */
static bool tells_library(const struct profile *profile, uint32_t number,
                          const struct symbol *symbol) {
    const struct method *known = profile_methods(profile, NULL) + number;
    return known->kind == KIND_NATIVE && symbol->kind == KIND_NATIVE && symbol->holder &&
           *symbol->holder && !*profile_name(profile, known->holder);
}

uint32_t profile_add_method(struct profile *profile, const struct symbol *symbol) {
    format_method(profile, symbol, &profile->detail);
    const char *name = profile_take_scratch(profile);
    uint32_t before = profile->methods.keys.count;
    struct method method = {.kind = symbol->kind};
    uint32_t number = keyed_add(&profile->methods, name, strlen(name), &method, sizeof method);
    if (profile_failed(profile) || (number < before && !tells_library(profile, number, symbol)))
        return number;
    method.matches = match(profile, symbol, profile->detail);
    method.holder = profile_add_name(profile, symbol->holder);
    method.name = profile_add_name(profile, symbol->name);
    method.descriptor = profile_add_name(profile, symbol->descriptor);
    method.library = profile_add_name(profile, symbol->library);
    method.build_id = profile_add_name(profile, symbol->build_id);
    ((struct method *)profile->methods.rows.data)[number] = method;
    return number;
}

/* Adds the frame's name with its line: Shop.pay:42, or inflate (inflate.c:42). */
static uint32_t add_label(struct profile *profile, struct frame frame) {
    char line[16];
    struct buffer *out = &profile->scratch;
    buffer_append_text(out, profile_method_name(profile, frame.method));
    if (frame.file) {
        buffer_append_text(out, " (");
        buffer_append_text(out, basename(profile_name(profile, frame.file)));
    }
    snprintf(line, sizeof line, ":%" PRIu32 "%s", frame.line, frame.file ? ")" : "");
    buffer_append_text(out, line);
    const char *label = profile_take_scratch(profile);
    return intern_add(&profile->names, label, strlen(label));
}

uint32_t profile_add_frame(struct profile *profile, struct frame frame) {
    if (!profile->detail.types)
        frame.type = 0;
    frame.label = profile->detail.lines && frame.line ? add_label(profile, frame) : 0;
    return keyed_add(&profile->frames, &frame, sizeof frame, &frame, sizeof frame);
}

static const struct method *method_of(const struct profile *profile, uint32_t frame) {
    return profile_methods(profile, NULL) + profile_frames(profile, NULL)[frame].method;
}

static bool has_agent_prefix(const struct profile *profile, uint32_t frame) {
    return starts_with(profile_method_name(profile, profile_frames(profile, NULL)[frame].method),
                       AGENT_PREFIX);
}

static bool is_in_agent(const struct profile *profile, uint32_t frame) {
    return strcmp(profile_name(profile, method_of(profile, frame)->holder), AGENT_LIBRARY) == 0;
}

static bool is_in_libc(const struct profile *profile, uint32_t frame) {
    const struct method *method = method_of(profile, frame);
    const char *library = method->kind == KIND_NATIVE ? profile_name(profile, method->holder) : "";
    return starts_with(library, "libc.so") || starts_with(library, "libc-") ||
           starts_with(library, "libpthread") || starts_with(library, "ld-musl-");
}

static uint32_t add_as_agents(struct profile *profile, uint32_t number) {
    struct frame frame = profile_frames(profile, NULL)[number];
    struct method method = *method_of(profile, number);
    buffer_append_text(&profile->scratch, AGENT_PREFIX);
    buffer_append_text(&profile->scratch, profile_method_name(profile, frame.method));
    const char *name = profile_take_scratch(profile);
    method.matches |= match_name(&profile->selection, name);
    frame.method = keyed_add(&profile->methods, name, strlen(name), &method, sizeof method);
    return profile_failed(profile) ? number : profile_add_frame(profile, frame);
}

/* Only on the agent's own threads does the C library's start of a thread call the agent. Java code
 * that such a thread calls, a gauge for one, is the application's. */
void profile_mark_agent_thread(struct profile *profile, uint32_t *leaf_first, size_t depth) {
    size_t first = depth;
    while (first > 0 && !profile_failed(profile) && is_in_libc(profile, leaf_first[first - 1]))
        first--;
    if (first == 0 || first == depth || profile_failed(profile) ||
        !is_in_agent(profile, leaf_first[first - 1]))
        return;
    while (depth-- > 0 && !profile_failed(profile) &&
           method_of(profile, leaf_first[depth])->kind != KIND_JAVA)
        if (method_of(profile, leaf_first[depth])->kind == KIND_NATIVE &&
            !has_agent_prefix(profile, leaf_first[depth]))
            leaf_first[depth] = add_as_agents(profile, leaf_first[depth]);
}

uint32_t profile_add_marker(struct profile *profile, const char *name) {
    struct symbol symbol = {.kind = KIND_MARKER, .holder = MARKER_CLASS, .name = name};
    return profile_add_frame(profile, (struct frame){.method = profile_add_method(profile, &symbol),
                                                     .type = FRAME_NATIVE});
}

static uint8_t *pack_frame(uint8_t *at, uint32_t frame) {
    for (; frame >= 0x80; frame >>= 7)
        *at++ = (uint8_t)(frame | 0x80);
    *at++ = (uint8_t)frame;
    return at;
}

uint32_t profile_add_stack(struct profile *profile, const uint32_t *leaf_first, size_t depth) {
    uint8_t *packed = buffer_reserve(&profile->scratch, depth * PACKED_FRAME_MAX_BYTES);
    if (!packed)
        return 0;
    uint8_t *at = packed;
    while (depth > 0)
        at = pack_frame(at, leaf_first[--depth]);
    return intern_add(&profile->stacks, packed, (size_t)(at - packed));
}

uint32_t profile_add_leaf(struct profile *profile, uint32_t stack, uint32_t leaf) {
    size_t size;
    const char *callers = intern_get(&profile->stacks, stack, &size);
    uint8_t *packed = buffer_reserve(&profile->scratch, size + PACKED_FRAME_MAX_BYTES);
    if (!packed)
        return 0;
    memcpy(packed, callers, size);
    return intern_add(&profile->stacks, packed, (size_t)(pack_frame(packed + size, leaf) - packed));
}

uint32_t profile_add_root(struct profile *profile, uint32_t stack, uint32_t root) {
    size_t size;
    const char *callees = intern_get(&profile->stacks, stack, &size);
    uint8_t *packed = buffer_reserve(&profile->scratch, size + PACKED_FRAME_MAX_BYTES);
    if (!packed)
        return 0;
    uint8_t *rest = pack_frame(packed, root);
    memcpy(rest, callees, size);
    return intern_add(&profile->stacks, packed, (size_t)(rest - packed) + size);
}

uint32_t profile_add_reversed(struct profile *profile, uint32_t stack) {
    struct stack_walk walk = profile_walk(profile, stack);
    size_t size = (size_t)(walk.end - walk.at);
    uint8_t *packed = buffer_reserve(&profile->scratch, size), *at = packed;
    for (uint32_t frame; packed && stack_pop(&walk, &frame);)
        at = pack_frame(at, frame);
    return packed ? intern_add(&profile->stacks, packed, size) : 0;
}

const struct method *profile_methods(const struct profile *profile, size_t *count) {
    return keyed_rows(&profile->methods, count);
}

const struct frame *profile_frames(const struct profile *profile, size_t *count) {
    return keyed_rows(&profile->frames, count);
}

const char *profile_method_name(const struct profile *profile, uint32_t method) {
    return intern_get(&profile->methods.keys, method, NULL);
}

const char *profile_frame_name(const struct profile *profile, uint32_t frame, size_t *size) {
    const struct frame *known = profile_frames(profile, NULL) + frame;
    return known->label ? intern_get(&profile->names, known->label, size)
                        : intern_get(&profile->methods.keys, known->method, size);
}

enum frame_kind profile_frame_kind(const struct profile *profile, uint32_t frame) {
    return profile_methods(profile, NULL)[profile_frames(profile, NULL)[frame].method].kind;
}

bool profile_marks_truncation(const struct profile *profile, uint32_t frame) {
    const char *name = profile_failed(profile) ? "" : profile_frame_name(profile, frame, NULL);
    return strcmp(name, "[truncated]") == 0 || strstr(name, "[incomplete") == name;
}

bool profile_is_uneven(const struct profile *profile, uint32_t stack) {
    struct stack_walk walk = profile_walk(profile, stack);
    uint32_t root;
    return stack_next(&walk, &root) && profile_frame_kind(profile, root) == KIND_MARKER &&
           strcmp(profile_frame_name(profile, root, NULL), UNEVEN_MARKER) == 0;
}

bool profile_marks_inlining(const struct profile *profile, uint32_t method) {
    return is_or_inlined(profile_methods(profile, NULL)[method].kind,
                         profile_method_name(profile, method));
}

struct stack_walk profile_walk(const struct profile *profile, uint32_t stack) {
    size_t size;
    const uint8_t *packed = (const uint8_t *)intern_get(&profile->stacks, stack, &size);
    return (struct stack_walk){packed, packed + size};
}

size_t stack_skip_shared(struct stack_walk *walk, struct stack_walk other) {
    size_t shared = 0;
    const uint8_t *at = walk->at, *rest = at;
    for (; at < walk->end && other.at < other.end && *at == *other.at; other.at++) {
        bool ends_frame = *at++ < 0x80;
        shared += ends_frame;
        rest = ends_frame ? at : rest;
    }
    walk->at = rest;
    return shared;
}

int profile_compare_stacks(const struct profile *profile, uint32_t a, uint32_t b) {
    if (a == b)
        return 0;
    size_t a_size, b_size;
    const char *a_bytes = intern_get(&profile->stacks, a, &a_size);
    const char *b_bytes = intern_get(&profile->stacks, b, &b_size);
    int order = memcmp(a_bytes, b_bytes, a_size < b_size ? a_size : b_size);
    return order ? order : (a_size > b_size) - (a_size < b_size);
}
