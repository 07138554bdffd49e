/* The C API's tags and scopes. A sampler_tag pointer is the tag's number, cast. */
#include "agent/api/first_copy.h"
#include "agent/api/last_error.h"
#include "agent/base/clock.h"
#include "agent/base/pages.h"
#include "agent/capture/current_thread.h"
#include "agent/counters/java_clients.h"
#include "agent/model/tags.h"
#include "agent/probes/slow_scopes.h"
#include "include/sampler.h"
#include <pthread.h>
#include <string.h>

enum { LONGEST_NAME = 128 };

/* What a sampler_scope holds: the contents of the thread's slot before the scope was entered. */
struct scope {
    uint64_t outer_word, outer_span[3];
    int64_t start; /* 0 if the scope is not timed. */
};

_Static_assert(sizeof(struct scope) <= sizeof(sampler_scope), "a scope must fit");

/* Holds each thread's slot in the context table, which the thread keeps until it ends. */
static pthread_key_t key;
static bool has_key;
static pthread_once_t once = PTHREAD_ONCE_INIT;

const sampler_tag *sampler_tag_of(const char *name) {
    FORWARD(tag_of(name));
    size_t characters = 0;
    bool has_controls = false;
    for (const unsigned char *at = (const unsigned char *)name; at && *at; at++) {
        characters += (*at & 0xc0) != 0x80;
        has_controls |= *at < ' ' || *at == 0x7f || (*at == 0xc2 && at[1] < 0xa0);
    }
    if (characters > 0 && characters <= LONGEST_NAME && !has_controls)
        return (const sampler_tag *)(uintptr_t)tags_add(name);
    struct error err;
    error_set(&err,
              "\"%.128s\": is no name for a tag; use 1 to %d characters, and no control characters",
              name ? name : "", LONGEST_NAME);
    last_error_set(SAMPLER_BAD_ARGUMENT, &err);
    return NULL;
}

static void release_slot(void *value) {
    struct context_slot *slot = value;
    slot->word = 0;
    slot->owner = 0;
}

static void init_once(void) {
    has_key = pthread_key_create(&key, release_slot) == 0;
    java_clients_open_table(CONTEXT_OF_C);
}

static struct context_slot *get_or_map_level(unsigned level) {
    _Atomic(struct context_slot *) *place = &context_tables[CONTEXT_OF_C].levels[level];
    size_t size = sizeof(struct context_slot) << context_level_bits(level);
    struct context_slot *known = *place, *fresh = known ? NULL : pages_map(size);
    if (fresh && !atomic_compare_exchange_strong(place, &known, fresh))
        pages_unmap(fresh, size);
    return *place;
}

/* The calling thread's slot, claimed on first use. NULL if there is no room. */
static struct context_slot *current_slot(void) {
    pthread_once(&once, init_once);
    if (!has_key)
        return NULL;
    struct context_slot *slot = pthread_getspecific(key), *slots;
    for (unsigned level = 0; !slot && level < CONTEXT_LEVELS && (slots = get_or_map_level(level));
         level++) {
        for (unsigned place = 0; !slot && place < CONTEXT_PLACES; place++) {
            struct context_slot *candidate =
                &slots[context_index(level, current_thread_tid(), place)];
            if (!atomic_compare_exchange_strong(&candidate->owner, &(int64_t){0},
                                                current_thread_tid()))
                continue;
            if (pthread_setspecific(key, slot = candidate) != 0) {
                release_slot(slot);
                return NULL;
            }
        }
    }
    return slot;
}

/* Makes a scope the current one. The span goes to the one of its two places that is not in use, and
 * then a single store of the word switches to it. The span bits of `word` are ignored. */
static void publish(struct context_slot *slot, uint64_t word, const uint64_t span[3]) {
    uint64_t second =
        ~atomic_load_explicit(&slot->word, memory_order_relaxed) & CONTEXT_SECOND_SPAN;
    for (int i = 0; i < 3; i++)
        atomic_store_explicit(&slot->spans[second != 0][i], span[i], memory_order_relaxed);
    word &= ~(uint64_t)(CONTEXT_SECOND_SPAN | CONTEXT_HAS_SPAN);
    /* Pairs with the load of the word in context.c. */
    atomic_store_explicit(&slot->word,
                          word | second | (span[0] | span[1] | span[2] ? CONTEXT_HAS_SPAN : 0),
                          memory_order_release);
}

/* With a tag of 0 or a NULL span, the thread keeps its present one, whether C or Java set it. */
static sampler_scope enter(uint64_t tag, const uint64_t *span) {
    struct context_slot *slot = current_slot();
    sampler_scope result = {{0}};
    if (!slot)
        return result;
    struct scope scope = {.outer_word = slot->word, .start = slow_scopes_threshold ? now() : 0};
    if (scope.outer_word & CONTEXT_HAS_SPAN)
        context_slot_read_span(slot, scope.outer_word, scope.outer_span);
    struct context outer = {.tag = (uint16_t)scope.outer_word};
    memcpy(outer.span, scope.outer_span, sizeof outer.span);
    uint64_t depth = 0;
    if (context_table_count > CONTEXT_OF_C + 1) {
        int64_t number = current_thread_java_id();
        outer = context_read(current_thread_tid(), number);
        depth = context_java_depth(number);
    }
    publish(slot, depth << CONTEXT_DEPTH_SHIFT | (tag ? tag : outer.tag), span ? span : outer.span);
    memcpy(&result, &scope, sizeof scope);
    return result;
}

sampler_scope sampler_enter(const sampler_tag *tag) {
    FORWARD(enter(tag));
    return enter((uintptr_t)tag, NULL);
}

sampler_scope sampler_enter_span(uint64_t trace_high, uint64_t trace_low, uint64_t span_id) {
    FORWARD(enter_span(trace_high, trace_low, span_id));
    return enter(0, (const uint64_t[]){trace_high, trace_low, span_id});
}

sampler_context sampler_carry(void) {
    FORWARD(carry());
    struct context context = context_read(current_thread_tid(), current_thread_java_id());
    return (sampler_context){(const sampler_tag *)(uintptr_t)context.tag, context.span[0],
                             context.span[1], context.span[2]};
}

sampler_scope sampler_enter_context(const sampler_context *context) {
    FORWARD(enter_context(context));
    return enter((uintptr_t)context->tag,
                 (const uint64_t[]){context->trace_high, context->trace_low, context->span_id});
}

void sampler_leave(const sampler_scope *opaque) {
    if (first_copy.is_another) {
        first_copy.leave(opaque);
        return;
    }
    struct context_slot *slot = current_slot();
    struct scope scope;
    memcpy(&scope, opaque, sizeof scope);
    int64_t nanos = scope.start ? now() - scope.start : 0, threshold = slow_scopes_threshold;
    if (slot && threshold && nanos >= threshold) {
        struct context context = context_read(current_thread_tid(), 0);
        slow_scopes_end(&context, scope.start, nanos);
    }
    if (slot)
        publish(slot, scope.outer_word, scope.outer_span);
}
