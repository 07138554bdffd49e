#include "agent/hotspot/thread_containers.h"

#include "agent/arch/safe_fetch.h"
#include "agent/hotspot/continuation.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/virtual_fields.h"
#include "agent/hotspot/virtual_thread.h"
#include "agent/model/threads.h"

/* The hashes of ConcurrentHashMap's special nodes: of a bin that has moved to a table of twice the
 * length, and of one that is a tree. */
enum { MOVED = -1, TREE = -2 };

/* These bound the work on memory that a collection has reused. */
enum { LONGEST_BIN = 64, MOST_RESIZES = 2, LONGEST_TABLE = 1 << 28 };

static uintptr_t static_field(struct heap_reader *heap, uintptr_t class, uintptr_t offset) {
    return class && offset ? heap_field(heap, virtual_fields_statics(heap, class), offset) : 0;
}

bool thread_containers_have_all(void) {
    const struct virtual_fields *known = &virtual_fields;
    struct heap_reader heap;
    if (!known->registry_class || !heap_begin(&heap))
        return true;
    uintptr_t statics = virtual_fields_statics(&heap, known->registry_class);
    bool is_initialised = heap_is_object(heap_field(&heap, statics, known->registry));
    bool tracks_all = safe_fetch8(statics + known->tracks_all);
    return known->registry && known->tracks_all && (!known->root_class || known->root_threads) &&
           (tracks_all || !is_initialised || !heap_is_valid(&heap));
}

bool thread_containers_open_map(uintptr_t map, struct container_set *set) {
    bool is_known = virtual_fields.set_map && virtual_fields.map_table && virtual_fields.node_next;
    set->table = is_known ? heap_field(&set->heap, map, virtual_fields.map_table) : 0;
    heap_bytes(set->table, &set->length);
    if (set->length > LONGEST_TABLE)
        set->length = 0;
    return heap_is_valid(&set->heap);
}

static bool open_set(uintptr_t object, struct container_set *set) {
    return thread_containers_open_map(heap_field(&set->heap, object, virtual_fields.set_map), set);
}

static uintptr_t threads_of(struct heap_reader *heap, uintptr_t container) {
    const struct virtual_fields *known = &virtual_fields;
    uintptr_t class = heap_is_object(container) ? heap_class(container) : 0;
    if (!class)
        return 0;
    if (class == known->executor_class)
        return heap_field(heap, container, known->executor_threads);
    if (class == known->shared_class)
        return heap_field(heap, container, known->shared_threads);
    if (class == known->flock_container_class)
        return heap_field(heap, heap_field(heap, container, known->flock), known->flock_threads);
    return 0;
}

static bool has_scopes(void) {
    return virtual_fields.flock_container_class && virtual_fields.newest_scope &&
           virtual_fields.older_scope;
}

bool thread_containers_open_member(const struct container_member *member,
                                   struct container_set *set) {
    set->heap = member->heap;
    uintptr_t container = heap_field(&set->heap, member->object, virtual_fields.referent);
    return open_set(threads_of(&set->heap, container), set);
}

unsigned thread_containers_count_scopes(const struct container_member *thread) {
    if (!has_scopes())
        return 0;
    struct heap_reader heap = thread->heap;
    unsigned count = 0;
    for (uintptr_t scope = heap_field(&heap, thread->object, virtual_fields.newest_scope);
         heap_is_object(scope) && count < UINT8_MAX; count++)
        scope = heap_field(&heap, scope, virtual_fields.older_scope);
    return count;
}

bool thread_containers_open_scope(const struct container_member *thread, unsigned scope,
                                  struct container_set *set) {
    unsigned count = thread_containers_count_scopes(thread);
    set->heap = thread->heap;
    uintptr_t container =
        scope < count ? heap_field(&set->heap, thread->object, virtual_fields.newest_scope) : 0;
    for (; count > scope + 1; count--)
        container = heap_field(&set->heap, container, virtual_fields.older_scope);
    return open_set(threads_of(&set->heap, container), set);
}

enum { REGISTERED = -1 };

struct descent {
    uint32_t hash;
    int scope; /* Or REGISTERED. */
    struct container_set *set;
    bool has_failed;
};

static void open_if_wanted(void *context, struct container_member *member) {
    struct descent *step = context;
    if (member->hash == step->hash)
        step->has_failed =
            step->scope == REGISTERED
                ? !thread_containers_open_member(member, step->set)
                : !thread_containers_open_scope(member, (unsigned)step->scope, step->set);
}

/* Replaces the set by one that a member of it leads to. */
static bool take_step(struct container_set *set, uint32_t hash, int scope) {
    const struct container_set outer = *set;
    struct descent step = {hash, scope, set, false};
    set->length = 0;
    return thread_containers_visit(&outer, hash, open_if_wanted, &step) && !step.has_failed;
}

static bool open_base(int32_t base, struct container_set *set) {
    const struct virtual_fields *known = &virtual_fields;
    if (base == CONTAINER_ROOT)
        return open_set(static_field(&set->heap, known->root_class, known->root_threads), set);
    if (base != CONTAINER_PLATFORM)
        return open_set(static_field(&set->heap, known->registry_class, known->registry), set) &&
               (base == CONTAINER_REGISTRY || take_step(set, (uint32_t)base, REGISTERED));
    set->table = 0;
    set->length = has_scopes() ? 1U << (32 - __builtin_clz(threads_limit() | 1)) : 0;
    return true;
}

bool thread_containers_open(const struct container *container, struct container_set *set) {
    for (int i = 0; i < HEAP_ATTEMPTS && heap_begin(&set->heap); i++) {
        bool is_open = open_base(container->base, set);
        for (uint32_t step = 0; is_open && step < container->depth; step++)
            is_open = take_step(set, container->owners[step], container->scopes[step]);
        if (is_open)
            return true;
    }
    return false;
}

struct visit {
    struct heap_reader heap;
    container_visitor *function;
    void *context;
};

static void visit_list(struct visit *visit, uintptr_t node) {
    for (int i = 0; i < LONGEST_BIN && heap_is_object(node); i++) {
        struct container_member member = {visit->heap, 0,
                                          safe_fetch32(node + virtual_fields.node_hash), node};
        member.object = heap_field(&member.heap, node, virtual_fields.node_key);
        node = heap_field(&visit->heap, node, virtual_fields.node_next);
        if (heap_is_object(member.object))
            visit->function(visit->context, &member);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): MOST_RESIZES bounds it. */
static void visit_node(struct visit *visit, uintptr_t node, uint32_t bin, uint32_t length,
                       int resizes) {
    int32_t hash = (int32_t)safe_fetch32(node + virtual_fields.node_hash);
    if (hash >= 0) {
        visit_list(visit, node);
    } else if (hash == TREE) {
        visit_list(visit, heap_field(&visit->heap, node, virtual_fields.tree_first));
    } else if (hash == MOVED && resizes < MOST_RESIZES) {
        uintptr_t larger = heap_field(&visit->heap, node, virtual_fields.next_table);
        uintptr_t low = heap_element(&visit->heap, larger, bin);
        uintptr_t high = heap_element(&visit->heap, larger, bin + length);
        visit_node(visit, low, bin, 2 * length, resizes + 1);
        visit_node(visit, high, bin + length, 2 * length, resizes + 1);
    }
}

static void visit_platform_thread(struct visit *visit, uint32_t index) {
    uintptr_t thread = index < threads_limit() ? threads_at(index)->java_thread : 0;
    struct container_member member = {visit->heap, 0, index, 0};
    member.object = thread ? heap_root(&member.heap, thread + vm.thread_object) : 0;
    if (heap_is_object(member.object))
        visit->function(visit->context, &member);
}

bool thread_containers_visit(const struct container_set *set, uint32_t bin,
                             container_visitor *visit, void *context) {
    if (!set->length)
        return true;
    uint32_t index = bin & (set->length - 1);
    struct visit state = {set->heap, visit, context};
    uintptr_t node = set->table ? heap_element(&state.heap, set->table, index) : 0;
    if (node)
        visit_node(&state, node, index, set->length, 0);
    else if (!set->table)
        visit_platform_thread(&state, index);
    return heap_is_valid(&state.heap);
}

/* The objects of a virtual thread lead to one another, so each costs a cache miss after the one
 * before. Taken level by level, the misses of many threads overlap. */
void thread_containers_prefetch(const struct container_set *set, const uint32_t *bins,
                                unsigned count) {
    enum { CACHE_LINE = 64 };
    struct heap_reader heap = set->heap;
    uintptr_t objects[CONTAINER_BATCH];
    unsigned found = 0;
    for (unsigned i = 0; i < count && set->length && set->table; i++) {
        objects[found] = heap_element(&heap, set->table, bins[i] & (set->length - 1));
        __builtin_prefetch((const void *)objects[found]);
        found += heap_is_object(objects[found]);
    }
    for (unsigned i = 0; i < found; i++) {
        __builtin_prefetch((const void *)heap_field(&heap, objects[i], virtual_fields.node_next));
        objects[i] = heap_field(&heap, objects[i], virtual_fields.node_key);
        __builtin_prefetch((const void *)objects[i]);
        __builtin_prefetch((const void *)(objects[i] + CACHE_LINE));
        __builtin_prefetch((const void *)(objects[i] + virtual_fields.continuation));
    }
    for (unsigned i = 0; i < found; i++) {
        objects[i] = virtual_thread_is(objects[i])
                         ? heap_field(&heap, objects[i], virtual_fields.continuation)
                         : 0;
        __builtin_prefetch((const void *)objects[i]);
    }
    continuation_prefetch(&heap, objects, found);
}

struct search {
    int64_t id;
    container_visitor *visit;
    void *context;
    bool is_found;
};

static void visit_if_wanted(void *context, struct container_member *member) {
    struct search *search = context;
    if (!virtual_thread_is(member->object) || virtual_thread_id(member->object) != search->id)
        return;
    search->is_found = true;
    search->visit(search->context, member);
}

bool thread_containers_visit_thread(const struct container_set *set, uint32_t hash, int64_t id,
                                    container_visitor *visit, void *context) {
    return thread_containers_visit(set, hash, visit_if_wanted,
                                   &(struct search){id, visit, context, false});
}

static void search_in(struct search *search, const struct container_set *set) {
    thread_containers_visit(set, thread_containers_hash(search->id), visit_if_wanted, search);
}

static void search_in_member(void *context, struct container_member *member) {
    struct container_set set;
    if (thread_containers_open_member(member, &set))
        search_in(context, &set);
}

void thread_containers_search(int64_t id, container_visitor *visit, void *context) {
    enum { MOST_BINS = 256 };
    struct search search = {id, visit, context, false};
    struct container_set set;
    if (thread_containers_open(&(struct container){.base = CONTAINER_ROOT}, &set))
        search_in(&search, &set);
    if (!thread_containers_open(&(struct container){.base = CONTAINER_REGISTRY}, &set))
        return;
    for (uint32_t bin = 0; bin < set.length && bin < MOST_BINS && !search.is_found; bin++)
        thread_containers_visit(&set, bin, search_in_member, &search);
}
