#include "agent/hotspot/nio_poller.h"

#include "agent/arch/safe_fetch.h"
#include "agent/hotspot/thread_containers.h"
#include "agent/hotspot/virtual_fields.h"

enum {
    SEARCHED_BYTES = 2048, /* Poller.poll's frame is among these, also in the interpreter. */
    HIGHEST_FD = 1 << 24,
    MOST_CARRIER_BINS = 4096,
};

enum poller_kind { READ_POLLER, WRITE_POLLER, MASTER_POLLER, POLLER_KINDS };

/* On JDK 21 the arrays of pollers are static fields. Later they are in an object of their own, with
 * a master poller that the others wait in. */
static uintptr_t holder_of_pollers(struct heap_reader *heap) {
    uintptr_t statics = virtual_fields_statics(heap, virtual_fields.poller_class);
    return virtual_fields.poller_group ? heap_field(heap, statics, virtual_fields.poller_group)
                                       : statics;
}

/* An array's length is a power of two. */
static uintptr_t poller_of(struct heap_reader *heap, enum poller_kind kind, uint32_t fd) {
    const struct virtual_fields *known = &virtual_fields;
    uintptr_t holder = holder_of_pollers(heap);
    uintptr_t offset = kind == READ_POLLER    ? known->read_pollers
                       : kind == WRITE_POLLER ? known->write_pollers
                                              : known->master_poller;
    uintptr_t pollers = offset ? heap_field(heap, holder, offset) : 0;
    if (kind == MASTER_POLLER)
        return pollers;
    uint32_t length;
    heap_bytes(pollers, &length);
    return length ? heap_element(heap, pollers, fd & (length - 1)) : 0;
}

struct search {
    uintptr_t thread;
    uint32_t hash; /* No two descriptors have the same. */
    uintptr_t node;
};

static void match(void *context, struct container_member *member) {
    struct search *search = context;
    if (member->hash == search->hash &&
        heap_field(&member->heap, member->node, virtual_fields.node_value) == search->thread)
        search->node = member->node;
}

static void search_poller(struct search *search, const struct heap_reader *heap, uintptr_t poller) {
    struct container_set set = {.heap = *heap};
    if (thread_containers_open_map(heap_field(&set.heap, poller, virtual_fields.poller_map), &set))
        thread_containers_visit(&set, search->hash, match, search);
}

static void search_member(void *context, struct container_member *member) {
    search_poller(context, &member->heap, member->object);
}

/* With -Djdk.pollerMode=3, a thread reads through the poller of the carrier that it was on. Those
 * pollers are in a set. */
static void search_carriers(struct search *search, const struct heap_reader *heap) {
    struct container_set set = {.heap = *heap};
    uintptr_t pollers =
        heap_field(&set.heap, holder_of_pollers(&set.heap), virtual_fields.carrier_pollers);
    if (thread_containers_open_map(heap_field(&set.heap, pollers, virtual_fields.set_map), &set))
        for (uint32_t bin = 0; bin < set.length && bin < MOST_CARRIER_BINS && !search->node; bin++)
            thread_containers_visit(&set, bin, search_member, search);
}

static struct registration look_up(const struct heap_reader *heap, uintptr_t thread, uint32_t fd) {
    struct search search = {thread, thread_containers_hash(fd), 0};
    for (enum poller_kind kind = 0; fd <= HIGHEST_FD && kind < POLLER_KINDS && !search.node;
         kind++) {
        struct heap_reader reader = *heap;
        if (kind == READ_POLLER && virtual_fields.carrier_pollers)
            search_carriers(&search, heap);
        else
            search_poller(&search, &reader, poller_of(&reader, kind, fd));
    }
    return (struct registration){(int)fd, search.node};
}

/* Poller.poll needs the descriptor again after the wait, so its frame has it. Which slot that is
 * depends on the compiler, so each is tried, and the map tells which is right. */
struct registration nio_poller_find(const struct heap_reader *heap, uintptr_t thread,
                                    uintptr_t frames, size_t size, uint16_t *offset) {
    if (!virtual_fields.poller_class || !virtual_fields.node_value ||
        !(virtual_fields.read_pollers || virtual_fields.carrier_pollers))
        return (struct registration){0};
    struct registration found = look_up(heap, thread, safe_fetch32(frames + *offset));
    for (size_t at = 0; !found.node && at < size && at < SEARCHED_BYTES; at += sizeof(uint32_t)) {
        found = look_up(heap, thread, safe_fetch32(frames + at));
        *offset = found.node ? (uint16_t)at : *offset;
    }
    return found;
}
