#include "agent/model/option_set.h"

#include "agent/base/clock.h"
#include <stddef.h>
#include <string.h>

#define FIELD(field) ((struct options *)0)->field
#define AS_LAYOUT(field, sharing, ...) \
    {offsetof(struct options, field), sizeof FIELD(field), SHARING_##sharing, \
     _Generic(FIELD(field), char * : true, default : false)},

static const struct layout {
    size_t offset, size;
    enum option_sharing sharing;
    bool is_text;
} layouts[OPTION_COUNT] = {OPTIONS(AS_LAYOUT)};

static const struct options all_off;

static const char *field_of(const struct options *options, int id) {
    return (const char *)options + layouts[id].offset;
}

uint64_t option_set_changeable(void) {
    uint64_t set = 0;
    for (int id = 0; id < OPTION_COUNT; id++)
        set |= (uint64_t)(layouts[id].sharing != SHARING_FIXED) << id;
    return set;
}

uint64_t option_set_differing(const struct options *a, const struct options *b, uint64_t set) {
    uint64_t differing = 0;
    for (; set; set &= set - 1) {
        int id = __builtin_ctzll(set);
        if (layouts[id].is_text ? strcmp(field_of(a, id), field_of(b, id)) != 0
                                : memcmp(field_of(a, id), field_of(b, id), layouts[id].size) != 0)
            differing |= UINT64_C(1) << id;
    }
    return differing;
}

uint64_t option_set_on(const struct options *options, uint64_t set) {
    return option_set_differing(options, &all_off, set);
}

void option_set_copy(struct options *to, const struct options *from, uint64_t set) {
    for (; set; set &= set - 1) {
        int id = __builtin_ctzll(set);
        memcpy((char *)to + layouts[id].offset, field_of(from, id), layouts[id].size);
    }
}

void option_set_turn_off(struct options *options, uint64_t set) {
    option_set_copy(options, &all_off, set);
    options->optional &= ~set;
}

bool option_set_parse_additions(struct options *additions, const char *needed, const char *optional,
                                struct error *err) {
    *additions = all_off;
    if (!options_override(additions, optional, err))
        return false;
    additions->optional = additions->given;
    return options_override(additions, needed, err);
}

void option_set_add(struct options *options, const struct options *additions, uint64_t declined) {
    uint64_t offered = option_set_on(additions, option_set_changeable());
    uint64_t added = offered & ~option_set_on(options, offered) & ~(declined & additions->optional);
    option_set_copy(options, additions, added);
    options->optional |= added & additions->optional;
    if (options->live)
        options->optional &= ~OPTION_BIT(alloc);
}

static bool has_glob(const char *globs, const char *glob, size_t length) {
    for (size_t size; *globs; globs += size + (globs[size] == '+')) {
        size = strcspn(globs, "+");
        if (size == length && memcmp(globs, glob, length) == 0)
            return true;
    }
    return false;
}

/* Appends the globs that `all` lacks. Returns false if they do not fit. */
static bool add_globs(char all[GLOBS_MAX + 1], const char *globs) {
    for (size_t length; *globs; globs += length + (globs[length] == '+')) {
        length = strcspn(globs, "+");
        size_t used = strlen(all), room = GLOBS_MAX + 1 - used;
        if (length && !has_glob(all, globs, length) &&
            snprintf(all + used, room, "%s%.*s", used ? "+" : "", (int)length, globs) >= (int)room)
            return false;
    }
    return true;
}

static bool add_methods(const char *option, char all[GLOBS_MAX + 1], const char *globs,
                        struct error *err) {
    return add_globs(all, globs) ||
           error_set(err,
                     "%s=%.200s: with the patterns of this JVM's other consumers, that is over "
                     "%d characters; use fewer or wider patterns",
                     option, globs, GLOBS_MAX);
}

static void combine_numbers(struct options *combined, const struct options *options) {
    for (int id = 0; id < OPTION_COUNT; id++) {
        int64_t *all = (int64_t *)((char *)combined + layouts[id].offset);
        const int64_t *one = (const int64_t *)field_of(options, id);
        if (layouts[id].sharing == SHARING_FINEST)
            *all = shorter_interval(*all, *one);
        else if (layouts[id].sharing == SHARING_LARGEST)
            *all = max_i64(*all, *one);
    }
    combined->depth = max_i64(combined->depth, options->depth);
    combined->memory = max_i64(combined->memory, options->memory);
}

bool option_set_combine(struct options *combined, const struct options *options,
                        struct error *err) {
    if (options->timer != TIMER_AUTO && combined->timer != TIMER_AUTO &&
        options->timer != combined->timer)
        return error_set(err,
                         "timer=%s: another consumer of this JVM asked for the other timer; leave "
                         "the option out, or end that consumer, which sampler status lists",
                         options->timer == TIMER_PERF ? "perf" : "posix");
    if (options->timer != TIMER_AUTO)
        combined->timer = options->timer;
    /* hot-check=sync changes the rewritten code, so only a consumer that counts calls has a say. */
    int64_t hot_check = max_i64(combined->calls[0] ? combined->hot_check : HOT_ASYNC,
                                options->calls[0] ? options->hot_check : HOT_ASYNC);
    uint64_t optional = combined->optional | options->optional;
    combined->optional = optional & ~option_set_on(combined, optional & ~combined->optional) &
                         ~option_set_on(options, optional & ~options->optional);
    combine_numbers(combined, options);
    combined->hot_check = hot_check;
    /* Empty means all threads. Sampling all is always right, as each consumer filters its own. */
    if (!options->thread[0] ||
        (combined->thread[0] && !add_globs(combined->thread, options->thread)))
        combined->thread[0] = '\0';
    return add_methods("calls", combined->calls, options->calls, err) &&
           add_methods("latency", combined->latency, options->latency, err);
}
