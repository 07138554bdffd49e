#include "agent/model/context.h"

struct context_table context_tables[CONTEXT_TABLES];
atomic_uint context_table_count;

static const struct context_slot *find_slot(const struct context_table *table, int64_t owner) {
    for (unsigned level = 0; owner && level < CONTEXT_LEVELS; level++) {
        const struct context_slot *slots = table->levels[level];
        for (unsigned place = 0; slots && place < CONTEXT_PLACES; place++) {
            const struct context_slot *slot = &slots[context_index(level, owner, place)];
            /* Pairs with the store that claims the slot, so that the word which is read next is
             * not the previous owner's. */
            if (atomic_load_explicit(&slot->owner, memory_order_acquire) == owner)
                return slot;
        }
    }
    return NULL;
}

/* Takes from the slot the tag and the span that the context still lacks. Returns the slot's
 * depth. */
static uint32_t add_from(struct context *context, unsigned table, const struct context_slot *slot) {
    uint64_t word = slot ? slot->word : 0;
    uint16_t tag = (uint16_t)word <= TAG_OVERFLOW ? (uint16_t)word : 0;
    if (!context->tag)
        context->tag = table == CONTEXT_OF_C ? tag : context_tables[table].tags[tag];
    if (word & CONTEXT_HAS_SPAN && !context_has_span(context))
        context_slot_read_span(slot, word, context->span);
    return (uint32_t)(word >> CONTEXT_DEPTH_SHIFT);
}

static uint32_t add_from_java(struct context *context, int64_t number) {
    uint32_t depth = 0;
    /* Newest table first: a later copy of the API is an application's, whose scopes lie inside
     * those of its container. */
    for (unsigned table = context_table_count; table-- > CONTEXT_OF_C + 1;)
        depth += add_from(context, table, find_slot(&context_tables[table], number));
    return depth;
}

uint32_t context_java_depth(int64_t number) { return add_from_java(&(struct context){0}, number); }

struct context context_read(pid_t tid, int64_t number) {
    struct context context = {0};
    if (context_table_count == 0)
        return context;
    const struct context_slot *of_c = find_slot(&context_tables[CONTEXT_OF_C], tid);
    uint32_t depth = add_from_java(&context, number);
    if (of_c && of_c->word >> CONTEXT_DEPTH_SHIFT >= depth) { /* C's scope is the inner one. */
        context = (struct context){0};
        add_from(&context, CONTEXT_OF_C, of_c);
        add_from_java(&context, number);
    } else {
        add_from(&context, CONTEXT_OF_C, of_c);
    }
    return context;
}
