#include "cli/formats/export/portable_pools.h"

#include "cli/base/name.h"
#include "cli/jfr/parse/limits.h"
#include "cli/profile/io_waits.h"
#include "common/jfr/class_names.h"

/* Symbol ids. After the fixed ones, each of the profile's names has two: its own, and one for the
 * package if it is a class. Then come those of the markers' class, and the leaves for system calls.
 */
enum { NO_PARAMETERS = 1, STRIPPED_NAME, FIRST_NAME };

/* Returns the buffer to append the entry's value to, or NULL if the pool has the entry already. */
static struct buffer *begin_entry(struct pool_writer *writer, int which, uint64_t id) {
    struct pool *pool = &writer->pools[which];
    if (map_get(&pool->has, id))
        return NULL;
    pool->entries.failed |= !map_put(&pool->has, id, 1);
    jfr_put(&pool->entries, id);
    return &pool->entries;
}

static uint64_t add_symbol(struct pool_writer *writer, uint64_t id, const char *text) {
    struct buffer *out = begin_entry(writer, POOL_SYMBOLS, id);
    if (out)
        jfr_put_string(out, text);
    return id;
}

static uint64_t add_name(struct pool_writer *writer, uint32_t name) {
    return add_symbol(writer, FIRST_NAME + 2 * (uint64_t)name, profile_name(writer->profile, name));
}

/* `holder` is the number of the class's name, or one that no name has. */
static uint64_t add_package(struct pool_writer *writer, uint32_t holder, const char *class) {
    struct buffer *out = begin_entry(writer, POOL_PACKAGES, holder + (uint64_t)1);
    if (out) {
        char name[LIMIT_NAME_BYTES];
        jfr_package_of(class, name, sizeof name);
        jfr_put(out, add_symbol(writer, FIRST_NAME + 2 * (uint64_t)holder + 1, name));
    }
    return holder + (uint64_t)1;
}

/* The file lacks the frame type "C++", so only the library path marks a class as native. */
static uint64_t add_class(struct pool_writer *writer, const struct method *method) {
    bool is_stripped = jfr_is_stripped(profile_name(writer->profile, method->holder),
                                       profile_name(writer->profile, method->name));
    uint64_t id = 2 * (uint64_t)method->holder + is_stripped + 1;
    struct buffer *out = begin_entry(writer, POOL_CLASSES, id);
    if (out) {
        bool is_native = method->kind == KIND_NATIVE;
        jfr_put(out, 0); /* The loader. */
        jfr_put(out, is_stripped ? add_symbol(writer, STRIPPED_NAME, STRIPPED_CLASS)
                                 : add_name(writer, method->holder));
        jfr_put(out,
                add_package(writer, method->holder, profile_name(writer->profile, method->holder)));
        jfr_put(out, 0); /* The modifiers. */
        jfr_put(out, is_native
                         ? add_name(writer, method->library ? method->library : method->holder)
                         : 0);
        jfr_put(out, 0); /* Frames have no addresses here, so the build id is of no use. */
    }
    return id;
}

/* `descriptor` is a name number, or 0. */
static void put_method(struct pool_writer *writer, struct buffer *out, uint64_t class,
                       uint64_t name, uint32_t descriptor) {
    jfr_put(out, class);
    jfr_put(out, name);
    jfr_put(out,
            descriptor ? add_name(writer, descriptor) : add_symbol(writer, NO_PARAMETERS, "()V"));
    jfr_put(out, 0); /* The modifiers, */
    jfr_put(out, 0); /* and that it is not hidden. */
}

static uint64_t add_method(struct pool_writer *writer, uint32_t number) {
    const struct method *method = profile_methods(writer->profile, NULL) + number;
    struct buffer *out = begin_entry(writer, POOL_METHODS, number + (uint64_t)1);
    if (out) {
        uint64_t class = add_class(writer, method);
        put_method(writer, out, class, add_name(writer, method->name), method->descriptor);
    }
    return number + (uint64_t)1;
}

/* The profile need not have a marker, and so the name of their class. */
static uint64_t add_marker_class(struct pool_writer *writer) {
    uint32_t holder = writer->profile->names.count;
    uint64_t id = 2 * (uint64_t)holder + 1;
    struct buffer *out = begin_entry(writer, POOL_CLASSES, id);
    if (out) {
        jfr_put(out, 0); /* The loader. */
        jfr_put(out, add_symbol(writer, FIRST_NAME + 2 * (uint64_t)holder, MARKER_CLASS));
        jfr_put(out, add_package(writer, holder, MARKER_CLASS));
        buffer_append(out, (uint8_t[3]){0}, 3); /* No modifiers, library or build id. */
    }
    return id;
}

static uint64_t add_io_leaf(struct pool_writer *writer, uint32_t io) {
    const struct profile *profile = writer->profile;
    size_t method_count;
    profile_methods(profile, &method_count);
    struct buffer *out = begin_entry(writer, POOL_METHODS, method_count + io);
    if (out) {
        const char *target = io_waits_target(profile, io);
        char name[LIMIT_NAME_BYTES];
        snprintf(name, sizeof name, "[%s%s%s]", io_waits_call_text(profile, io).text,
                 *target ? " " : "", target);
        name_clean(name); /* A cut may have split a UTF-8 character. */
        uint64_t class = add_marker_class(writer);
        put_method(
            writer, out, class,
            add_symbol(writer, FIRST_NAME + 2 * (uint64_t)profile->names.count + 1 + io, name), 0);
    }
    return method_count + io;
}

/* Some readers take only 32 bits of the id. */
static uint64_t stack_id(struct pool_writer *writer, uint32_t stack, uint32_t io) {
    uint64_t key = (uint64_t)io << 32 | stack;
    uint64_t id = io ? map_get(&writer->io_stacks, key) : stack + (uint64_t)1;
    if (!id) {
        id = writer->profile->stacks.count + writer->io_stacks.count + (uint64_t)1;
        writer->pools[POOL_STACKS].entries.failed |= !map_put(&writer->io_stacks, key, id);
    }
    return id;
}

static void put_frame(struct buffer *out, uint64_t method, uint32_t line, unsigned type) {
    jfr_put(out, method);
    jfr_put_int(out, line ? (int32_t)line : -1);
    jfr_put(out, 0); /* The bytecode index is not kept. */
    jfr_put(out, type);
}

uint64_t pool_stack(struct pool_writer *writer, uint32_t stack, uint32_t io) {
    const struct profile *profile = writer->profile;
    uint64_t id = stack_id(writer, stack, io);
    struct buffer *out = begin_entry(writer, POOL_STACKS, id);
    if (!out)
        return id;
    uint32_t number = 0, depth = 0;
    for (struct stack_walk walk = profile_walk(profile, stack); stack_pop(&walk, &number);)
        depth++;
    jfr_put(out, profile_marks_truncation(profile, number));
    jfr_put(out, depth + (io != 0));
    if (io)
        put_frame(out, add_io_leaf(writer, io), 0, FRAME_NATIVE);
    for (struct stack_walk walk = profile_walk(profile, stack); stack_pop(&walk, &number);) {
        struct frame frame = profile_frames(profile, NULL)[number];
        bool is_java = profile_frame_kind(profile, number) == KIND_JAVA;
        put_frame(out, add_method(writer, frame.method), frame.line,
                  !is_java                    ? FRAME_NATIVE
                  : frame.type > FRAME_NATIVE ? FRAME_COMPILED
                                              : frame.type);
    }
    return id;
}

uint64_t pool_thread(struct pool_writer *writer, uint32_t thread) {
    const struct thread *known = profile_threads(writer->profile, NULL) + thread;
    const char *name = profile_name(writer->profile, known->name);
    struct buffer *out = begin_entry(writer, POOL_THREADS, thread + (uint64_t)1);
    if (out) {
        jfr_put_string(out, name);
        jfr_put(out, known->id);
        jfr_put_string(out, name);
        jfr_put(out, known->id); /* Viewers tell threads apart by their ids in Java. */
        jfr_put(out, 0);         /* The group, */
        jfr_put(out, 0);         /* and that it is not virtual. */
    }
    return thread + (uint64_t)1;
}

void pool_put_checkpoint(const struct pool_writer *writer, struct buffer *out) {
    static const enum jfr_type types[POOL_COUNT] = {JFR_SYMBOL, JFR_PACKAGE,     JFR_CLASS,
                                                    JFR_METHOD, JFR_STACK_TRACE, JFR_THREAD};
    struct buffer fixed = {0};
    /* async-profiler's reader keeps only the last pool of states, so this one goes first. */
    size_t count = (writer->profile->activities_kept & WITH(IN_NATIVE)) != 0;
    if (count) {
        jfr_put(&fixed, JFR_THREAD_STATE);
        jfr_put(&fixed, 1);
        jfr_put(&fixed, STATE_NATIVE_UNSPECIFIED);
        jfr_put_string(&fixed, STATE_NATIVE_UNSPECIFIED_NAME);
    }
    count += jfr_put_fixed_pools(&fixed, FRAME_NATIVE + 1);
    for (int i = 0; i < POOL_COUNT; i++)
        count += writer->pools[i].has.count > 0;
    size_t start = jfr_begin_checkpoint(out, 0, 0, count);
    buffer_append(out, fixed.data, fixed.size);
    out->failed |= fixed.failed;
    buffer_free(&fixed);
    for (int i = 0; i < POOL_COUNT; i++) {
        const struct pool *pool = &writer->pools[i];
        out->failed |= pool->entries.failed;
        if (pool->has.count == 0)
            continue;
        jfr_put(out, types[i]);
        jfr_put(out, pool->has.count);
        buffer_append(out, pool->entries.data, pool->entries.size);
    }
    jfr_end_event(out, start);
}

void pool_free(struct pool_writer *writer) {
    map_free(&writer->io_stacks);
    for (int i = 0; i < POOL_COUNT; i++) {
        buffer_free(&writer->pools[i].entries);
        map_free(&writer->pools[i].has);
    }
}
