#include "native-tests/cli/recording.h"

#include "common/jfr/named_event.h"
#include <endian.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void draft_set_header(struct draft *draft, size_t field, uint64_t value) {
    value = htobe64(value);
    memcpy(draft->file.data + draft->chunk + field, &value, sizeof value);
}

void draft_header(struct draft *draft) {
    uint8_t header[CHUNK_HEADER_SIZE];
    jfr_set_header(header, &(struct jfr_header){.metadata = CHUNK_HEADER_SIZE,
                                                .start_nanos = 1700000000000 * MS,
                                                .duration_nanos = 2000 * MS});
    draft->chunk = draft->file.size;
    draft->checkpoint = draft->last_id = 0;
    buffer_append(&draft->file, header, sizeof header);
}

static void put_all(struct buffer *out, const uint64_t *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        jfr_put(out, values[i]);
}

#define PUT(out, ...) \
    put_all(out, (uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

void draft_chunk(struct draft *draft, uint64_t pid, uint64_t java_interval,
                 uint64_t native_interval) {
    draft_header(draft);
    jfr_put_metadata(&draft->file, 0);
    draft->pool_count += jfr_put_fixed_pools(&draft->pools, FRAME_TYPE_COUNT);

    const struct jfr_value jvm[] = {{"jvmName", .text = "OpenJDK"},
                                    {"jvmVersion", .text = "17.0.9+9"},
                                    {"javaArguments", .text = "Main"},
                                    {"pid", .number = pid},
                                    {"jvmStartTime", .number = draft->jvm_start},
                                    {0}};
    jfr_put_named_event(&draft->events, JFR_JVM_INFORMATION, jvm);
    const struct jfr_value settings[] = {{"formatVersion", .number = FORMAT_VERSION},
                                         {"agentVersion", .text = SAMPLER_VERSION},
                                         {"javaInterval", .number = java_interval},
                                         {"nativeInterval", .number = native_interval},
                                         {"waitInterval", .number = draft->wait_interval},
                                         {"depth", .number = 2048},
                                         {"timer", .text = "posix"},
                                         {"jvmId", .number = draft->jvm_id},
                                         {"threadFilter", .text = draft->thread_filter},
                                         {"latencyPattern", .text = draft->latency},
                                         {"slowThreshold", .number = draft->slow},
                                         {"countersPeriod", .number = 1000 * MS},
                                         {0}};
    jfr_put_named_event(&draft->events, JFR_SETTINGS, settings);
    draft_flush(draft);
}

/* Starts a pool of one entry. */
static uint64_t begin_entry(struct draft *draft, enum jfr_type type) {
    draft->pool_count++;
    draft->last_id++;
    PUT(&draft->pools, type, 1, draft->last_id);
    return draft->last_id;
}

static uint64_t add_symbol(struct draft *draft, const char *text) {
    uint64_t id = begin_entry(draft, JFR_SYMBOL);
    jfr_put_string(&draft->pools, text);
    return id;
}

uint64_t draft_class(struct draft *draft, const char *name) {
    uint64_t symbol = add_symbol(draft, name), id = begin_entry(draft, JFR_CLASS);
    PUT(&draft->pools, 0, symbol, 0, 0, 0, 0);
    return id;
}

static uint64_t add_method(struct draft *draft, const char *class_name, char *name) {
    char *open = strchr(name, '(');
    uint64_t descriptor = add_symbol(draft, open ? open : "()V");
    if (open)
        *open = '\0';
    uint64_t class_symbol = add_symbol(draft, class_name), symbol = add_symbol(draft, name);
    uint64_t holder = begin_entry(draft, JFR_CLASS);
    PUT(&draft->pools, 0, class_symbol, 0, 0, 0, 0);
    uint64_t id = begin_entry(draft, JFR_METHOD);
    PUT(&draft->pools, holder, symbol, descriptor, 0, 0);
    return id;
}

uint64_t draft_method(struct draft *draft, const char *name) {
    char *text = strdup(name), *dot = strrchr(text, '.');
    *dot = '\0';
    uint64_t id = add_method(draft, text, dot + 1);
    free(text);
    return id;
}

static void put_frame(struct draft *draft, struct buffer *out, char *frame) {
    char *digits = frame;
    strsep(&digits, "@");
    uint64_t line = digits ? strtoull(digits, NULL, 10) : 7;
    char *colon = *frame == '[' ? NULL : strchr(frame, ':'),
         *name = colon ? colon : strrchr(frame, '.');
    if (name)
        *name++ = '\0';
    uint64_t method = add_method(draft, name ? frame : MARKER_CLASS, name ? name : frame);
    PUT(out, method, line, 300, name && !colon ? FRAME_COMPILED : FRAME_NATIVE);
}

uint64_t draft_stack(struct draft *draft, const char *frames, bool truncated) {
    struct buffer encoded = {0};
    char *text = strdup(frames);
    size_t count = 1;
    for (char *bar; (bar = strrchr(text, '|')); count++) {
        *bar = '\0';
        put_frame(draft, &encoded, bar + 1);
    }
    put_frame(draft, &encoded, text);
    uint64_t id = begin_entry(draft, JFR_STACK_TRACE);
    PUT(&draft->pools, truncated, count);
    buffer_append(&draft->pools, encoded.data, encoded.size);
    buffer_free(&encoded);
    free(text);
    return id;
}

uint64_t draft_thread(struct draft *draft, const char *name, uint64_t tid) {
    uint64_t id = begin_entry(draft, JFR_THREAD);
    jfr_put_string(&draft->pools, "os name");
    jfr_put(&draft->pools, tid);
    jfr_put_string(&draft->pools, name);
    PUT(&draft->pools, 1, 0, false);
    return id;
}

uint64_t draft_virtual_thread(struct draft *draft, const char *name, uint64_t java_id) {
    uint64_t id = begin_entry(draft, JFR_THREAD);
    jfr_put_string(&draft->pools, NULL);
    jfr_put(&draft->pools, 0);
    jfr_put_string(&draft->pools, name);
    PUT(&draft->pools, java_id, 0, true);
    return id;
}

static struct draft_struct add_struct(struct draft *draft, const char *const texts[3]) {
    struct draft_struct made;
    for (int i = 0; i < 3; i++)
        made.ids[i] = texts[i] ? add_symbol(draft, texts[i]) : 0;
    return made;
}

struct draft_struct draft_context(struct draft *draft, const char *tag, const char *trace,
                                  const char *span) {
    return add_struct(draft, (const char *[]){tag, trace, span});
}

struct draft_struct draft_series(struct draft *draft, const char *name, const char *unit,
                                 const char *kind) {
    return add_struct(draft, (const char *[]){name, unit, kind});
}

#define FIELDS_OF(value) (value).ids[0], (value).ids[1], (value).ids[2]

void draft_sample(struct draft *draft, uint64_t thread, uint64_t stack, uint64_t weight,
                  enum vm_tag tag) {
    size_t start = jfr_begin_event(&draft->events, JFR_EXECUTION_SAMPLE);
    PUT(&draft->events, draft->ticks, thread, stack, STATE_RUNNING, 0, 0, weight, tag,
        draft->mounted, FIELDS_OF(draft->context), draft->is_uneven);
    jfr_end_event(&draft->events, start);
}

void draft_blocked(struct draft *draft, uint64_t thread, uint64_t stack, uint64_t weight,
                   enum thread_state state) {
    draft_wait(draft, thread, stack, weight, 2 * weight, state);
}

void draft_wait(struct draft *draft, uint64_t thread, uint64_t stack, uint64_t weight,
                uint64_t span, enum thread_state state) {
    size_t start = jfr_begin_event(
        &draft->events, state == STATE_IN_NATIVE ? JFR_NATIVE_METHOD_SAMPLE : JFR_WAIT_SAMPLE);
    enum vm_tag tag = state == STATE_WAITING_FOR_CPU ? VM_C2 : VM_NATIVE;
    PUT(&draft->events, draft->ticks, thread, stack, state, 0, 0, weight, tag, draft->mounted,
        FIELDS_OF(draft->context), span, draft->waits, FIELDS_OF(draft->io));
    jfr_end_event(&draft->events, start);
}

struct draft_struct draft_io(struct draft *draft, const char *call, const char *descriptor,
                             const char *target) {
    return draft_context(draft, call, descriptor, target);
}

void draft_load(struct draft *draft, struct draft_load load) {
    size_t start = jfr_begin_event(&draft->events, JFR_CPU_LOAD);
    PUT(&draft->events, draft->ticks, 1000 * MS, load.process * MS, load.cpus, load.idle * MS,
        load.steal * MS, load.quota * MS, load.quota ? 100 * MS : 0, load.throttled_periods,
        load.throttled * MS);
    jfr_end_event(&draft->events, start);
}

void draft_scope(struct draft *draft, uint64_t thread, uint64_t nanos) {
    size_t start = jfr_begin_event(&draft->events, JFR_SPAN);
    PUT(&draft->events, draft->ticks, nanos, thread, draft->mounted, FIELDS_OF(draft->context),
        nanos, draft->method);
    jfr_end_event(&draft->events, start);
}

void draft_latency(struct draft *draft, const char *method, struct draft_calls calls) {
    uint64_t id = draft_method(draft, method),
             skipped = calls.skipped ? add_symbol(draft, calls.skipped) : 0;
    size_t start = jfr_begin_event(&draft->events, JFR_METHOD_LATENCY);
    bool has_bucket = calls.calls && !calls.is_unbinned;
    PUT(&draft->events, draft->ticks, id, calls.calls, 0, calls.calls * calls.nanos, calls.nanos,
        calls.unfinished, skipped, has_bucket);
    if (has_bucket)
        PUT(&draft->events, calls.nanos, calls.calls);
    jfr_end_event(&draft->events, start);
}

void draft_pause(struct draft *draft, uint64_t nanos) {
    size_t start = jfr_begin_event(&draft->events, JFR_PAUSE);
    PUT(&draft->events, draft->ticks, nanos, 0, 1);
    jfr_put_string(&draft->events, "GC Pause");
    jfr_end_event(&draft->events, start);
}

void draft_counter(struct draft *draft, struct draft_struct series, int64_t value,
                   const char *text) {
    size_t start = jfr_begin_event(&draft->events, JFR_COUNTER);
    PUT(&draft->events, draft->ticks, FIELDS_OF(series), (uint64_t)value);
    jfr_put_string(&draft->events, text);
    jfr_end_event(&draft->events, start);
}

void draft_health(struct draft *draft, const uint64_t values[HEALTH_FIELD_COUNT]) {
    size_t start = jfr_begin_event(&draft->events, JFR_HEALTH);
    jfr_put(&draft->events, 0);
    put_all(&draft->events, values, HEALTH_FIELD_COUNT);
    jfr_end_event(&draft->events, start);
}

size_t draft_flush(struct draft *draft) {
    struct buffer *out = &draft->file;
    size_t at = out->size;
    int64_t back = draft->checkpoint ? (int64_t)(draft->checkpoint - at) : 0;
    size_t start = jfr_begin_checkpoint(out, 0, back, draft->pool_count);
    buffer_append(out, draft->pools.data, draft->pools.size);
    jfr_end_event(out, start);
    size_t events = out->size;
    buffer_append(out, draft->events.data, draft->events.size);

    draft->checkpoint = at;
    draft->pool_count = 0;
    buffer_clear(&draft->pools);
    buffer_clear(&draft->events);
    draft_set_header(draft, HEADER_CHUNK_SIZE, out->size - draft->chunk);
    draft_set_header(draft, HEADER_LAST_CHECKPOINT, at - draft->chunk);
    return events;
}

static void add_shop_samples(struct draft *draft, uint64_t step) {
    uint64_t main = draft_thread(draft, "main", 11), db = draft_thread(draft, "db", 12);
    const struct {
        uint64_t thread, from, to, slow; /* In milliseconds. */
        const char *stack, *tag, *trace, *span;
    } tasks[] = {
        {main, 0, 4000, 4000, "a/Shop.run|a/Shop.pay", "checkout", SHOP_TRACE, "b7ad6b7169203331"},
        {main, 4000, 7000, 600, "a/Shop.run|a/Shop.search", "search", NULL, NULL},
        {main, 7000, 10000, 0, "a/Shop.run|a/Shop.tidy", NULL, NULL, NULL},
        {db, 3000, 5000, 0, "a/Db.query", "query", SHOP_TRACE, "00f067aa0ba902b7"},
    };
    for (size_t i = 0; i < sizeof tasks / sizeof *tasks; i++) {
        uint64_t stack = draft_stack(draft, tasks[i].stack, false);
        draft->context = draft_context(draft, tasks[i].tag, tasks[i].trace, tasks[i].span);
        for (uint64_t at = tasks[i].from + 5; at < tasks[i].to; at += 10 * step) {
            draft->ticks = at * MS;
            draft_sample(draft, tasks[i].thread, stack, 10 * MS, VM_C2);
        }
        draft->ticks = tasks[i].from * MS;
        if (tasks[i].slow)
            draft_scope(draft, tasks[i].thread, tasks[i].slow * MS);
    }
    draft->context = (struct draft_struct){0};
}

void draft_tagged_shop(struct draft *draft, uint64_t step) {
    draft->slow = 500 * MS;
    draft_chunk(draft, 7, 10 * MS, 10 * MS);
    draft_set_header(draft, HEADER_DURATION, 10000 * MS);
    add_shop_samples(draft, step);
    struct draft_struct orders = draft_series(draft, "shop.orders", "events", "counter"),
                        queue = draft_series(draft, "shop.queue", "none", "variable"),
                        mode = draft_series(draft, "shop.mode", "string", "variable");
    for (int64_t second = 0; second < 10; second++) {
        draft->ticks = (uint64_t)second * 1000 * MS;
        if (second <= 5)
            draft_counter(draft, orders, 100 * second, NULL);
        if (second % 6 == 0) {
            draft_counter(draft, queue, second ? -2 : 7, NULL);
            draft_counter(draft, mode, 0, second ? "closed" : "open");
        }
        if (second % 6 == 2)
            draft_pause(draft, (uint64_t)second * 15 * MS);
    }
    draft_flush(draft);
}

void draft_padding(struct draft *draft, size_t size) { PUT(&draft->file, size, JFR_PADDING); }

void draft_zeros(struct draft *draft, size_t count) {
    memset(buffer_reserve(&draft->file, count), 0, count);
    draft->file.size += count;
}

void draft_free(struct draft *draft) {
    buffer_free(&draft->file);
    buffer_free(&draft->pools);
    buffer_free(&draft->events);
    *draft = (struct draft){0};
}

struct tree {
    struct buffer strings, elements;
    size_t string_count;
};

/* `words` are the element's name, then its attributes' keys and values. */
static void put_element(struct tree *tree, const char *const *words, size_t count,
                        size_t children) {
    for (size_t i = 0; i < count; i++) {
        jfr_put_string(&tree->strings, words[i]);
        jfr_put(&tree->elements, tree->string_count++);
        if (i == 0)
            jfr_put(&tree->elements, count / 2);
    }
    jfr_put(&tree->elements, children);
}

static void put_type(struct tree *tree, const char *description) {
    char *text = strdup(description), *rest = text;
    size_t fields = 0;
    for (const char *at = text; *at; at++)
        fields += *at == ':';
    const char *id = strsep(&rest, " "), *name = strsep(&rest, " ");
    const char *parent = strlen(id) > 2 ? "jdk.jfr.Event" : "";
    put_element(tree, (const char *[]){"class", "id", id, "name", name, "superType", parent}, 7,
                fields);
    while (rest) {
        char *type = strsep(&rest, " ");
        name = strsep(&type, ":");
        const char *pooled = strchr(type, '*') ? "true" : "false";
        const char *dimension = strchr(type, '[') ? "1" : "0";
        type[strcspn(type, "*[")] = '\0';
        put_element(tree,
                    (const char *[]){"field", "name", name, "class", type, "constantPool", pooled,
                                     "dimension", dimension},
                    9, 0);
    }
    free(text);
}

void draft_metadata(struct draft *draft, const char *const *types, size_t count) {
    struct tree tree = {0};
    put_element(&tree, (const char *[]){"root"}, 1, 1);
    put_element(&tree, (const char *[]){"metadata"}, 1, count);
    for (size_t i = 0; i < count; i++)
        put_type(&tree, types[i]);

    struct buffer *out = &draft->file;
    draft_set_header(draft, HEADER_METADATA, out->size - draft->chunk);
    size_t start = jfr_begin_event(out, JFR_METADATA);
    PUT(out, 0, 0, 1, tree.string_count);
    buffer_append(out, tree.strings.data, tree.strings.size);
    buffer_append(out, tree.elements.data, tree.elements.size);
    jfr_end_event(out, start);
    draft_set_header(draft, HEADER_CHUNK_SIZE, out->size - draft->chunk);
    buffer_free(&tree.strings);
    buffer_free(&tree.elements);
}
