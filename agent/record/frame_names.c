#include "agent/record/frame_names.h"

#include "agent/calls/helper.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/method.h"
#include "agent/hotspot/method_handle.h"
#include "agent/hotspot/stubs.h"
#include "agent/model/sample.h"
#include "agent/probes/locks.h"
#include "agent/symbols/modules.h"
#include "agent/symbols/system_calls.h"
#include "agent/symbols/vm_tags.h"
#include "common/ascii.h"
#include "common/demangle.h"
#include "common/hash.h"
#include "common/jfr/class_names.h"
#include "common/jfr/encode.h"
#include <inttypes.h>
#include <stdio.h>

enum { NAME_SIZE = 2048, SEED_FRAME = POOL_COUNT, SEED_JAVA_METHOD };

/* The result of resolving a frame, packed into the one word that pools->known can hold. */
union resolved {
    struct {
        uint64_t method : 40, line_plus_one : 17, vm_tag : 4, is_cpp : 1, is_java : 1,
            is_hidden : 1;
    };
    uint64_t word;
};

struct class_entry {
    const char *name, *library_path, *build_id;
    unsigned modifiers;
};

/* Adds an entry with these fields, unless the chunk has an identical one. Returns its id. */
static uint64_t add_once(struct pools *pools, enum pool pool, const uint64_t *fields,
                         size_t count) {
    uint64_t key = hash_bytes(pool, fields, count * sizeof *fields),
             id = map_get(&pools->known, key);
    if (id)
        return id;
    struct buffer *out = pools_add(pools, pool, &id);
    for (size_t i = 0; i < count; i++)
        jfr_put(out, fields[i]);
    return pools_remember(pools, key, id);
}

static uint64_t hash_text(uint64_t hash, const char *text) {
    return hash_bytes(hash, text, text ? strlen(text) : 0);
}

/* `jfr view` tells methods apart by their classes' ids. With a new id in each chunk, it would split
 * a method's samples over as many rows. */
static uint64_t add_class(struct pools *pools, struct class_entry holder) {
    uint64_t key = hash_text(hash_word(POOL_CLASS, holder.modifiers), holder.name);
    key = hash_text(hash_text(key, holder.library_path), holder.build_id);
    uint64_t id = map_get(&pools->known, key);
    if (id)
        return id;
    char package[NAME_SIZE];
    jfr_package_of(holder.name, package, sizeof package);
    const uint64_t package_name = pools_symbol(pools, package);
    const uint64_t class_fields[] = {0,
                                     pools_symbol(pools, holder.name),
                                     add_once(pools, POOL_PACKAGE, &package_name, 1),
                                     holder.modifiers,
                                     pools_symbol(pools, holder.library_path),
                                     pools_symbol(pools, holder.build_id)};
    id = pools_lasting_id(pools, POOL_CLASS, key);
    struct buffer *out = pools_add_as(pools, POOL_CLASS, id);
    for (size_t i = 0; i < sizeof class_fields / sizeof *class_fields; i++)
        jfr_put(out, class_fields[i]);
    return pools_remember(pools, key, id);
}

static uint64_t add_method(struct pools *pools, struct class_entry holder, const char *name,
                           const char *descriptor, unsigned modifiers) {
    const uint64_t fields[] = {add_class(pools, holder), pools_symbol(pools, name),
                               pools_symbol(pools, descriptor), modifiers, false};
    return add_once(pools, POOL_METHOD, fields, sizeof fields / sizeof *fields);
}

uint64_t frame_names_of_class(struct pools *pools, const char *name) {
    return add_class(pools, (struct class_entry){.name = name});
}

uint64_t frame_names_of_method(struct pools *pools, const char *holder, const char *name,
                               const char *descriptor, unsigned modifiers) {
    return add_method(pools, (struct class_entry){.name = holder}, name, descriptor, modifiers);
}

static union resolved resolve_as_named(struct pools *pools, struct class_entry holder,
                                       const char *name) {
    return (union resolved){.method = add_method(pools, holder, name, "()V", 0),
                            .line_plus_one = 1,
                            .vm_tag = VM_TAG_COUNT};
}

static union resolved resolve_marker(struct pools *pools, enum marker marker) {
#define AS_NAME(marker, name, counter) name,
    static const char *const marker_names[] = {MARKERS(AS_NAME)};
    return resolve_as_named(pools, (struct class_entry){.name = MARKER_CLASS},
                            marker_names[marker]);
}

static uint64_t add_java_method(struct pools *pools, uint64_t frame, uintptr_t method) {
    char holder[NAME_SIZE], name[NAME_SIZE], descriptor[4 * NAME_SIZE];
    struct method_names symbols = method_names(method);
    /* The class can be unloaded at any moment, so the method is resolved again after the reads. */
    if (!method_symbol_text(symbols.holder, holder, sizeof holder) ||
        !method_symbol_text(symbols.name, name, sizeof name) ||
        !method_symbol_text(symbols.descriptor, descriptor, sizeof descriptor) ||
        method_handle_resolve_frame(frame) != method)
        return 0;
    jvm_to_standard_utf8(holder);
    jvm_to_standard_utf8(name);
    jvm_to_standard_utf8(descriptor);
    bool is_cut = strlen(descriptor) == sizeof descriptor - 1;
    return add_method(pools, (struct class_entry){holder, .modifiers = symbols.holder_modifiers},
                      name, is_cut ? "()V" : descriptor, symbols.modifiers);
}

static union resolved resolve_java(struct pools *pools, uint64_t frame) {
    uintptr_t method = method_handle_resolve_frame(frame);
    uint64_t key = hash_word(SEED_JAVA_METHOD, frame_method_key(frame));
    uint64_t id = map_get(&pools->known, key);
    if (!id && method && (id = add_java_method(pools, frame, method)) != 0)
        pools_remember(pools, key, id);
    if (!id)
        return resolve_marker(pools, MARKER_UNLOADED);
    int line = method ? method_line(method, frame_bci(frame)) : -1;
    return (union resolved){
        .method = id,
        .line_plus_one = method_handle_resolve_frame(frame) == method ? (uint16_t)(line + 1) : 0,
        .vm_tag = VM_TAG_COUNT,
        .is_java = true,
        .is_hidden =
            method && method_symbol_starts_with(method_names(method).holder, HELPER_CLASS)};
}

/* The marker bears its method's name, so that any reader's table of self time tells them apart. */
static union resolved resolve_or_inlined(struct pools *pools, struct method_handle handle) {
    char holder[NAME_SIZE], name[NAME_SIZE], text[3 * NAME_SIZE];
    uintptr_t method = method_handle_resolve(handle);
    struct method_names symbols = method_names(method);
    if (!method || !method_symbol_text(symbols.holder, holder, sizeof holder) ||
        !method_symbol_text(symbols.name, name, sizeof name) ||
        method_handle_resolve_frame(frame_java(KIND_C2, handle, -1)) != method)
        return resolve_marker(pools, MARKER_OR_INLINED);
    for (char *slash = holder; (slash = strchr(slash, '/')) != NULL;)
        *slash = '.';
    snprintf(text, sizeof text, "[%s.%s" OR_INLINED_SUFFIX, holder, name);
    jvm_to_standard_utf8(text);
    return resolve_as_named(pools, (struct class_entry){.name = MARKER_CLASS}, text);
}

static bool is_c_library(const char *file) {
    return ascii_after(file, "libc.so") || ascii_after(file, "libc-2") ||
           ascii_after(file, "libpthread") || ascii_after(file, "ld-musl-");
}

/* In the C library, the system call says more about a wait than the function's address does. */
static void name_stripped(char name[NAME_SIZE], const char *file, uint64_t start, uint64_t frame) {
    char call[32] = "";
    if (frame_kind(frame) == KIND_SYSTEM_CALL && is_c_library(file))
        system_calls_name(frame_system_call(frame), call, sizeof call);
    snprintf(name, NAME_SIZE, "%s+0x%" PRIx64 "%s%s", file, start, *call ? SYSTEM_CALL_MARK : "",
             call);
}

static union resolved resolve_native(struct pools *pools, struct symbol_cache *cache,
                                     uint64_t frame) {
    struct module_description library;
    if (!modules_describe(frame_module(frame), &library))
        return resolve_marker(pools, MARKER_UNKNOWN);
    struct elf_symbols *symbols = symbol_cache_get(cache, &library.module);
    struct elf_function function = symbols ? elf_symbols_find(symbols, frame_address(frame))
                                           : (struct elf_function){.start = frame_address(frame)};
    struct class_entry holder = {basename(library.path), library.path, library.build_id, 0};
    char name[NAME_SIZE];
    bool is_cpp = function.name && demangle(function.name, name, sizeof name);
    if (!function.name) {
        name_stripped(name, holder.name, function.start, frame);
        holder.name = STRIPPED_CLASS;
    }
    union resolved resolved = resolve_as_named(pools, holder, name);
    resolved.is_cpp = is_cpp;
    if (library.module.role == MODULE_JVM)
        resolved.vm_tag = vm_tag_of_function(name);
    else if (library.module.role == MODULE_AGENT)
        resolved.vm_tag = VM_AGENT;
    resolved.is_hidden = resolved.vm_tag == VM_AGENT && strcmp(name, LOCKS_PARK_FUNCTION) == 0;
    return resolved;
}

static union resolved resolve(struct pools *pools, struct symbol_cache *cache, uint64_t frame) {
    if (frame_is_java(frame))
        return resolve_java(pools, frame);
    if (frame_is_native(frame))
        return resolve_native(pools, cache, frame);
    if (frame_kind(frame) == KIND_MARKER)
        return frame_marker(frame) == MARKER_OR_INLINED
                   ? resolve_or_inlined(pools, frame_marked_method(frame))
                   : resolve_marker(pools, frame_marker(frame));
    char name[NAME_SIZE];
    stubs_name(frame_payload(frame), name, sizeof name);
    return name[0] ? resolve_as_named(pools, (struct class_entry){.name = STUB_CLASS}, name)
                   : resolve_marker(pools, MARKER_UNKNOWN);
}

struct named_frame frame_names_of_frame(struct pools *pools, struct symbol_cache *cache,
                                        uint64_t frame) {
    static const enum frame_type java_types[KIND_NO_ID] = {FRAME_INTERPRETED, FRAME_C1_COMPILED,
                                                           FRAME_COMPILED, FRAME_INLINED};
    uint64_t key = hash_word(SEED_FRAME, frame);
    union resolved resolved = {.word = map_get(&pools->known, key)};
    if (!resolved.word)
        resolved.word = pools_remember(pools, key, resolve(pools, cache, frame).word);
    struct named_frame named = {.method = resolved.method,
                                .line = (int32_t)resolved.line_plus_one - 1,
                                .type = resolved.is_cpp ? FRAME_CPP : FRAME_NATIVE,
                                .vm_tag = resolved.vm_tag,
                                .is_hidden = resolved.is_hidden};
    if (resolved.is_java) {
        named.index = frame_bci(frame);
        named.type = java_types[frame_kind(frame) % KIND_NO_ID];
    } else if (frame_is_native(frame)) {
        named.index = (int32_t)frame_address(frame);
    }
    return named;
}
