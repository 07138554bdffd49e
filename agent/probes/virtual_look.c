#include "agent/probes/virtual_look.h"

#include "agent/arch/safe_fetch.h"
#include "agent/base/clock.h"
#include "agent/hotspot/method.h"
#include "agent/hotspot/method_handle.h"
#include "agent/hotspot/nio_poller.h"
#include "agent/hotspot/park_blocker.h"
#include "agent/hotspot/virtual_thread.h"
#include "agent/model/threads.h"
#include "agent/probes/lock_table.h"
#include "agent/probes/wait_table.h"
#include "agent/sampling/io_probe.h"
#include "agent/unwind/walk_unmounted.h"
#include <unistd.h>

enum {
    HASHED_BYTES = 1024,
    WAIT_FRAMES = 10, /* The JDK's frames that say what kind of wait it is are among these. */
};

void virtual_look_forget(struct virtual_looker *looker) {
    for (int i = 0; i < KNOWN_STACKS; i++)
        blocked_stack_table_release(&looker->stacks, looker->known[i].stack);
    memset(looker->known, 0, sizeof looker->known);
    memset(looker->locks, 0, sizeof looker->locks);
    memset(&looker->frame_sizes, 0, sizeof looker->frame_sizes);
}

/* The newest frames and the size of all tell nearly all stacks apart. */
static uint64_t stratum_of(struct stack_signature signature, enum thread_state state) {
    return hash_word(hash_word(signature.top, signature.size), state);
}

static bool waits_in(const struct walk_result *stack, const char *holder, const char *name) {
    for (unsigned i = 0; i < stack->count && i < WAIT_FRAMES; i++) {
        if (!frame_is_java(stack->frames[i]))
            continue;
        struct method_names names = method_names(method_handle_resolve_frame(stack->frames[i]));
        if (method_symbol_starts_with(names.holder, holder) &&
            method_symbol_starts_with(names.name, name))
            return true;
    }
    return false;
}

enum thread_state virtual_look_parked_state(const struct walk_result *stack) {
    if (waits_in(stack, "java/lang/VirtualThread", "sleep"))
        return STATE_SLEEPING;
    return waits_in(stack, "sun/nio/ch/Poller", "poll") ? STATE_PARKED_FOR_IO : STATE_PARKED;
}

uint64_t virtual_look_values(struct stack_signature signature) {
    return safe_fetch_hash(signature.newest,
                           (size_t)min_i64((int64_t)signature.size, HASHED_BYTES));
}

static struct known_stack classify(uint64_t signature, struct blocked_stack *stack) {
    return (struct known_stack){signature, stack,
                                .when_parked = virtual_look_parked_state(&stack->walk)};
}

/* Returns a stack of NULL on failure. */
static struct known_stack walk(struct virtual_looker *looker, struct capture *capture,
                               const struct container_member *member, uint64_t signature) {
    struct capture_walker *slot = capture_claim_walker(capture);
    struct heap_reader heap = member->heap;
    struct walk_result result;
    struct blocked_stack *stack = NULL;
    if (slot && walk_unmounted(slot->walker, &heap, member->object, &result) &&
        heap_is_valid(&heap)) {
        result.mounted.id = 0;
        result.has_new_method = false; /* The thread's stack keeps its classes loaded. */
        stack = blocked_stack_table_hold(&looker->stacks, &result);
    }
    if (slot)
        capture_release_walker(slot);
    return stack ? classify(signature, stack) : (struct known_stack){0};
}

/* Returns false if the thread has left that stack. */
static bool find_stack(struct virtual_looker *looker, struct capture *capture,
                       const struct container_member *member, struct continuation_reader *source,
                       uint64_t signature) {
    struct known_stack *cached = &looker->known[signature % KNOWN_STACKS];
    if (cached->stack && cached->signature == signature)
        return true;
    struct known_stack walked = walk(looker, capture, member, signature);
    bool is_same =
        walked.stack &&
        stack_chunks_signature(source, &looker->frame_sizes, UINT32_MAX).hash == signature &&
        heap_is_valid(&source->heap);
    blocked_stack_table_release(&looker->stacks, is_same ? cached->stack : walked.stack);
    if (is_same)
        *cached = walked;
    return is_same;
}

/* A thread that has been woken in Object.wait only lacks a carrier, unless the monitor is held. One
 * that was entering the monitor has a slot. */
static bool wants_monitor(uintptr_t monitor, int64_t id, enum thread_state state) {
    return state == STATE_MONITOR ||
           (monitor && (lock_owner_of_monitor(NULL, monitor).kind >= OWNER_ID ||
                        wait_table_find(WAIT_MONITOR, id)));
}

static void find_lock(struct virtual_looker *looker, struct heap_reader *heap, uintptr_t thread,
                      const struct unmounted *read, uintptr_t object, struct virtual_look *look) {
    uintptr_t monitor = looker->finds_locks ? virtual_thread_monitor(heap, thread, read) : 0;
    bool is_monitor = look->is_monitor = wants_monitor(monitor, read->id, read->state);
    uint32_t before = look->lock;
    look->lock = 0;
    look->is_lock = looker->finds_locks && is_monitor;
    if (!looker->finds_locks || !look->awaited_class || (monitor && !is_monitor))
        return;
    struct known_lock *known = &looker->locks[hash_word(0, object) % KNOWN_LOCKS];
    uint64_t epoch = heap_epoch();
    if (known->object != object || known->class != look->awaited_class || known->epoch != epoch ||
        (is_monitor && !known->is_lock)) {
        bool is_lock = is_monitor || park_blocker_is_lock(heap_class_name(object));
        *known = (struct known_lock){object, look->awaited_class, epoch, is_lock, 0};
    }
    if (known->is_lock && !known->id)
        known->id = lock_table_identify_object(heap, object, monitor, before);
    lock_table_note_monitor(known->id, monitor); /* The JVM may have given it another. */
    look->is_lock = known->is_lock;
    look->lock = known->id;
}

/* One attempt to read a thread that has no carrier. */
struct attempt {
    struct virtual_looker *looker;
    struct capture *capture; /* NULL for a brief look. */
    const struct container_member *member;
    struct unmounted read;
    struct continuation_reader source;
};

static bool has_stayed(struct attempt *attempt) {
    return virtual_thread_is_unchanged(attempt->member->object, &attempt->read) &&
           heap_is_valid(&attempt->source.heap);
}

/* The agent's own threads do not have the application's descriptors. */
static pid_t any_java_thread(void) {
    for (uint32_t i = 0; i < threads_limit(); i++) {
        const struct thread *thread = threads_at(i);
        if (thread->phase == PHASE_LIVE && thread->java_thread && !thread->is_agent)
            return thread->tid;
    }
    return getpid();
}

static struct registration find_registration(const struct attempt *attempt,
                                             struct stack_signature frames,
                                             struct known_stack *known) {
    return nio_poller_find(&attempt->member->heap, attempt->member->object, frames.newest,
                           frames.size, &known->fd_offset);
}

/* The stack has the socket's or channel's class, and so tells the kind of descriptor. The kernel is
 * asked for that once, and for a target once in each wait. */
static void find_io(struct attempt *attempt, struct stack_signature frames,
                    struct known_stack *known, struct virtual_look *look) {
    bool with_target = attempt->looker->finds_targets;
    struct registration found = {0};
    if (with_target || !known->descriptor)
        found = find_registration(attempt, frames, known);
    if (found.node && found.node == look->registration)
        return;
    look->io = (struct io_wait){IO_CALL_UNMOUNTED, known->descriptor, 0};
    look->registration = 0;
    if (!found.node)
        return;
    struct io_probe probe;
    io_probe_begin_unmounted(&probe, any_java_thread(), found.fd, with_target);
    /* Otherwise the number may have been closed and reused meanwhile. */
    if (find_registration(attempt, frames, known).node != found.node || !has_stayed(attempt))
        return;
    look->io = io_probe_finish(&probe);
    look->registration = with_target ? found.node : 0;
    known->descriptor = look->io.descriptor;
}

static bool read_stratum(struct attempt *attempt, struct virtual_look *look) {
    look->state = attempt->read.state;
    look->stratum =
        stratum_of(stack_chunks_signature(&attempt->source, &attempt->looker->frame_sizes,
                                          SIGNATURE_TOP_FRAMES),
                   look->state);
    return has_stayed(attempt);
}

static bool read_wait(struct attempt *attempt, struct virtual_look *look) {
    struct virtual_looker *looker = attempt->looker;
    const struct container_member *member = attempt->member;
    const struct unmounted *read = &attempt->read;
    struct stack_signature all =
        stack_chunks_signature(&attempt->source, &looker->frame_sizes, UINT32_MAX);
    look->values = virtual_look_values(all);
    look->stratum = stratum_of(all, read->state);
    if (!virtual_thread_is_unchanged(member->object, read) ||
        !find_stack(looker, attempt->capture, member, &attempt->source, all.hash))
        return false;
    struct known_stack *known = &looker->known[all.hash % KNOWN_STACKS];
    look->known = *known;
    look->state = read->state == STATE_PARKED ? known->when_parked : read->state;
    look->context = context_read(0, read->id);
    uint64_t epoch = heap_epoch();
    look->registration = epoch == look->epoch ? look->registration : 0;
    look->epoch = epoch;
    struct heap_reader heap = member->heap;
    uintptr_t awaited = virtual_thread_awaited(&heap, member->object, read);
    look->awaited_class = heap_is_object(awaited) ? awaited_lock_class(awaited) : 0;
    find_lock(looker, &heap, member->object, read, awaited, look);
    continuation_read_identity(&heap, member->object, &look->thread);
    if (!has_stayed(attempt) || !heap_is_valid(&heap))
        return false;
    /* This can be slow, so the look counts even if the wait ends meanwhile. */
    if (look->state == STATE_PARKED_FOR_IO) {
        find_io(attempt, all, known, look);
    } else {
        look->io = (struct io_wait){0};
        look->registration = 0;
    }
    return true;
}

static enum look_result try_to_read(struct virtual_looker *looker, struct capture *capture,
                                    const struct container_member *member,
                                    struct virtual_look *look) {
    for (int i = 0; i < HEAP_ATTEMPTS; i++) {
        struct attempt attempt = {looker, capture, member, .source.heap = member->heap};
        if (!virtual_thread_read(&attempt.source.heap, member->object, &attempt.read))
            return heap_is_valid(&attempt.source.heap) ? LOOK_MOUNTED : LOOK_FAILED;
        attempt.source.continuation = attempt.read.continuation;
        if (capture ? read_wait(&attempt, look) : read_stratum(&attempt, look))
            return LOOK_UNMOUNTED;
    }
    return LOOK_FAILED;
}

enum look_result virtual_look_briefly(struct virtual_looker *looker,
                                      const struct container_member *member,
                                      struct virtual_look *look) {
    return try_to_read(looker, NULL, member, look);
}

enum look_result virtual_look_closely(struct virtual_looker *looker, struct capture *capture,
                                      const struct container_member *member,
                                      struct virtual_look *look) {
    return try_to_read(looker, capture, member, look);
}
