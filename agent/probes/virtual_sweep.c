#include "agent/probes/virtual_sweep.h"

#include "agent/base/clock.h"
#include "agent/capture/current_thread.h"
#include "agent/hotspot/virtual_thread.h"
#include <string.h>

#define LONGEST_EPOCH SECOND
#define ACTIVE_NEIGHBOURS_LIFETIME SECOND
#define LONGEST_CALM_PERIOD (8 * SECOND)
#define NEIGHBOURS_PAUSE SECOND

/* Shares of a CPU: that of all sweeps, and one that is too small to count against it. */
static const double BUDGET = 0.02, NEGLIGIBLE = 0.001;

enum {
    LONGEST_SMALL_SET = 256,
    LONGEST_QUICK_SET =
        1 << 19, /* A larger one is huge. It halves the budget, and its own share again. */
    CALM_FACTOR = 4,
    NEIGHBOURS_BURST = 4, /* So many of those sweeps need no pause between them. */
    /* Powers of two. Only a set of LONGEST_PLAIN_SET bins or more has sweeps of ranges. */
    NEWEST_IDS = 2048,
    NEIGHBOUR_IDS = 1024,
    LONGEST_PLAIN_SET = 4 * NEWEST_IDS,
    RUN = 4, /* Bins that are taken together, since their threads are neighbours in the heap too. */
    FIRST_BIN_COST = 200, /* In nanoseconds. */
    FEWEST_BINS_TO_MEASURE = 16,
    EPOCHS_IN_A_ROUND = 2, /* The rest of one, and the start of the next. */
};

struct pass {
    struct sweeps *sweeps;
    struct sweep *sweep;
    const struct sweep_visitor *visitor;
    const struct container *container; /* The one that is being visited. */
    struct id_range taken[SWEEP_SET];  /* By the sweeps of that container with a higher priority. */
    int64_t wanted_id;                 /* In a sweep of a range. */
    int64_t rare_id;                   /* Of a new rare thread that it has met; or 0. */
};

static bool add_sweep(struct sweeps *sweeps, enum sweep_kind kind,
                      const struct container *container, struct id_range ids, int64_t start) {
    if (sweeps->count == MOST_SWEEPS)
        return false;
    sweeps->of[sweeps->count++] = (struct sweep){kind,
                                                 *container,
                                                 ids,
                                                 .began = start,
                                                 .ends = start,
                                                 .period = 1,
                                                 .bin_cost = FIRST_BIN_COST};
    return true;
}

static const struct sweep *find_sweep(const struct sweeps *sweeps, enum sweep_kind kind,
                                      const struct container *container) {
    for (const struct sweep *sweep = sweeps->of; sweep < sweeps->of + sweeps->count; sweep++)
        if (sweep->kind == kind && memcmp(&sweep->container, container, sizeof *container) == 0)
            return sweep;
    return NULL;
}

void sweeps_init(struct sweeps *sweeps, int64_t start) {
    *sweeps = (struct sweeps){0};
    const int32_t bases[] = {CONTAINER_REGISTRY, CONTAINER_PLATFORM, CONTAINER_ROOT};
    for (size_t i = 0; i < sizeof bases / sizeof *bases; i++)
        add_sweep(sweeps, SWEEP_SET, &(struct container){.base = bases[i]}, (struct id_range){0},
                  start);
}

static bool is_of_large_set(const struct sweep *sweep) {
    return sweep->kind == SWEEP_SET && sweep->length >= LONGEST_PLAIN_SET;
}

static bool belongs(const struct pass *pass, int64_t id, uint32_t hash) {
    if (pass->container != &pass->sweep->container)
        return true;
    if (hash != thread_containers_hash(id))
        return pass->sweep->kind == SWEEP_SET;
    for (int i = 0; i < SWEEP_SET; i++)
        if (id >= pass->taken[i].first && id - pass->taken[i].first < pass->taken[i].count)
            return false;
    return pass->sweep->kind == SWEEP_SET || id == pass->wanted_id;
}

static container_visitor visit_thread;

/* For a set that the sweep has come across. A large one gets a sweep of its own. */
static void visit_set(const struct pass *outer, const struct container *container,
                      struct container_set *set) {
    struct pass pass = {outer->sweeps, outer->sweep, outer->visitor, .container = container};
    if (set->length > LONGEST_SMALL_SET &&
        (find_sweep(pass.sweeps, SWEEP_SET, container) ||
         add_sweep(pass.sweeps, SWEEP_SET, container, (struct id_range){0}, pass.sweep->began)))
        return;
    for (uint32_t bin = 0; bin < set->length; bin++)
        if (!thread_containers_visit(set, bin, visit_thread, &pass) &&
            !thread_containers_open(container, set))
            return;
}

static void visit_scopes(const struct pass *pass, const struct container_member *owner) {
    uint32_t depth = pass->container->depth;
    for (unsigned scope = thread_containers_count_scopes(owner); scope-- > 0;) {
        struct container_set set;
        if (!thread_containers_open_scope(owner, scope, &set) || !set.length)
            continue;
        if (depth == DEEPEST_SCOPE) {
            pass->sweeps->has_missed_scopes = true;
            return;
        }
        struct container inner = *pass->container;
        inner.owners[depth] = owner->hash;
        inner.scopes[depth] = (uint8_t)scope;
        inner.depth++;
        visit_set(pass, &inner, &set);
    }
}

/* A platform thread's scopes are visited from CONTAINER_PLATFORM, whatever other set has it. */
static void visit_thread(void *context, struct container_member *member) {
    struct pass *pass = context;
    int64_t id = virtual_thread_is(member->object) ? virtual_thread_id(member->object) : 0;
    if (id ? !belongs(pass, id, member->hash)
           : pass->container->base != CONTAINER_PLATFORM || pass->container->depth)
        return;
    struct swept_thread thread = {member,
                                  id,
                                  pass->container,
                                  pass->sweep->period,
                                  pass->sweep->ends,
                                  is_of_large_set(pass->sweep)};
    if (id && pass->visitor->visit(pass->visitor->context, &thread))
        pass->rare_id = id;
    visit_scopes(pass, member);
}

static void visit_container(void *context, struct container_member *member) {
    struct container_set set;
    if (thread_containers_open_member(member, &set))
        visit_set(context, &(struct container){.base = (int32_t)member->hash}, &set);
}

/* Whether the sweep is of one of the sets that are always there. */
static bool is_permanent(const struct sweep *sweep) {
    return sweep->container.base < 0 && !sweep->container.depth;
}

static bool has_virtual_members(const struct sweep *sweep) {
    return !is_permanent(sweep) || sweep->container.base == CONTAINER_ROOT;
}

static double whole_cost(const struct sweep *sweep) { return sweep->bin_cost * sweep->length; }

/* The budget is divided among the sweeps that need a good part of it. A set's own sweep has many
 * more threads to find than that of its newest, and so counts double. */
static double share_of(const struct sweeps *sweeps, const struct sweep *sweep) {
    double own = sweep->kind == SWEEP_NEWEST ? 1 : 2, all = own;
    double budget = sweeps->has_huge_set ? BUDGET / 2 : BUDGET;
    budget /= sweep->length > LONGEST_QUICK_SET ? 2 : 1;
    for (const struct sweep *other = sweeps->of; other < sweeps->of + sweeps->count; other++)
        if (other != sweep && other->kind != SWEEP_NEIGHBOURS &&
            whole_cost(other) > NEGLIGIBLE * (double)other->period)
            all += other->kind == SWEEP_NEWEST ? 1 : 2;
    return budget * own / all;
}

/* A thread that wakes at last weighs a whole period, so calm may lengthen that only a little. A
 * huge set's is too long for single threads in any case. */
static int64_t affordable_period(const struct sweeps *sweeps, const struct sweep *sweep) {
    int64_t period = (int64_t)(whole_cost(sweep) / share_of(sweeps, sweep));
    int64_t longest = sweep->length > LONGEST_QUICK_SET ? INT64_MAX : LONGEST_CALM_PERIOD;
    return sweeps->is_calm && is_of_large_set(sweep)
               ? max_i64(period, min_i64(period * CALM_FACTOR, longest))
               : period;
}

static void begin_epoch(const struct sweeps *sweeps, struct sweep *sweep, int64_t time) {
    if (sweep->bins >= FEWEST_BINS_TO_MEASURE) {
        sweep->bin_cost = (double)sweep->cost / (double)sweep->bins;
        sweep->cost = sweep->bins = 0;
    }
    int64_t passed = time - sweep->ends;
    sweep->began = sweep->ends;
    bool is_urgent = sweep->kind == SWEEP_NEIGHBOURS && sweep->period == 1; /* Its first pass. */
    sweep->period = is_urgent ? passed : max_i64(passed, affordable_period(sweeps, sweep));
    sweep->ends = sweep->began + min_i64(sweep->period, max_i64(passed, LONGEST_EPOCH));
    sweep->first = current_thread_random();
    sweep->done = 0;
}

static double share_due(const struct sweep *sweep, int64_t time) {
    return (double)(min_i64(time, sweep->ends) - sweep->began) / (double)sweep->period;
}

/* Threads that start together have neighbouring bins, and often do the same. Steps of the golden
 * ratio spread any such group evenly over the period. The length is a power of two. */
static uint32_t scatter(uint64_t step, uint32_t length) {
    const uint64_t stride = UINT64_C(0x9e3779b9) * (length / RUN) >> 32 | 1;
    return (uint32_t)(step / RUN * stride * RUN + step % RUN) & (length - 1);
}

/* Each id keeps its step while the range moves. */
static int64_t id_at(const struct sweep *sweep, uint64_t step) {
    return sweep->ids.first +
           ((scatter(step, sweep->length) - sweep->ids.first) & (sweep->length - 1));
}

/* Returns how many steps it has taken, which is fewer if a collection has closed the heap. */
static unsigned visit_batch(struct pass *pass, struct container_set *set, uint64_t first,
                            unsigned count) {
    struct sweep *sweep = pass->sweep;
    /* For each batch, or the threads that start while this one waits for a CPU would be missed. */
    pass->taken[SWEEP_NEWEST].first = virtual_thread_next_id() - NEWEST_IDS;
    if (sweep->kind == SWEEP_NEWEST)
        sweep->ids.first = pass->taken[SWEEP_NEWEST].first;
    bool is_registry = sweep->container.base == CONTAINER_REGISTRY;
    uint32_t bins[CONTAINER_BATCH];
    for (unsigned i = 0; i < count; i++)
        bins[i] = sweep->kind == SWEEP_SET ? scatter(first + i, sweep->length)
                                           : thread_containers_hash(id_at(sweep, first + i));
    if (!is_registry)
        thread_containers_prefetch(set, bins, count);
    for (unsigned i = 0; i < count; i++) {
        pass->wanted_id = id_at(sweep, first + i);
        if (!thread_containers_visit(set, bins[i], is_registry ? visit_container : visit_thread,
                                     pass) &&
            !thread_containers_open(&sweep->container, set))
            return i;
    }
    return count;
}

/* Returns false if it has to stop short. The set may get another length at any time. */
static bool visit_until(struct pass *pass, struct container_set *set, double goal) {
    struct sweep *sweep = pass->sweep;
    uint64_t step = (uint64_t)((sweep->first + sweep->done) * sweep->length);
    uint64_t end = (uint64_t)((sweep->first + goal) * sweep->length);
    while (step < end) {
        unsigned count = (unsigned)min_i64((int64_t)(end - step), CONTAINER_BATCH);
        unsigned taken = pass->visitor->has_room(pass->visitor->context)
                             ? visit_batch(pass, set, step, count)
                             : 0;
        step += taken;
        sweep->bins += taken;
        if (taken < count) {
            sweep->done = ((double)step + 0.5) / sweep->length - sweep->first;
            return false;
        }
    }
    sweep->done = goal;
    return true;
}

static void add_newest_if_needed(struct sweeps *sweeps, const struct sweep *sweep) {
    if (is_of_large_set(sweep) && has_virtual_members(sweep) && virtual_thread_next_id() &&
        !find_sweep(sweeps, SWEEP_NEWEST, &sweep->container))
        add_sweep(sweeps, SWEEP_NEWEST, &sweep->container, (struct id_range){0, NEWEST_IDS},
                  sweep->began + (int64_t)(sweep->done * (double)sweep->period));
}

static void find_taken_ranges(struct pass *pass) {
    for (enum sweep_kind kind = 0; kind < pass->sweep->kind; kind++) {
        const struct sweep *other = find_sweep(pass->sweeps, kind, pass->container);
        if (other)
            pass->taken[kind] = other->ids;
    }
}

/* Returns false if the sweep is over. */
static bool advance(struct pass *pass, int64_t time) {
    struct sweep *sweep = pass->sweep;
    struct container_set set;
    for (int i = 0; i < EPOCHS_IN_A_ROUND && thread_containers_open(&sweep->container, &set); i++) {
        if (set.length <= LONGEST_SMALL_SET && !is_permanent(sweep))
            return false;
        sweep->length = sweep->kind == SWEEP_SET ? set.length : (uint32_t)sweep->ids.count;
        add_newest_if_needed(pass->sweeps, sweep);
        find_taken_ranges(pass);
        if (time > sweep->ends && sweep->done == share_due(sweep, time))
            begin_epoch(pass->sweeps, sweep, time);
        int64_t cpu = set.length ? now_cpu(0) : 0;
        bool is_done = visit_until(pass, &set, share_due(sweep, time));
        sweep->cost += set.length ? now_cpu(0) - cpu : 0;
        if (!is_done || time <= sweep->ends)
            break;
    }
    return true;
}

/* Between rounds, so that no thread belongs to two sweeps in one. */
static void move_neighbours(struct sweeps *sweeps, const struct container *container,
                            int64_t rare_id, int64_t time) {
    for (unsigned i = 0; i < sweeps->count; i++)
        if (sweeps->of[i].kind == SWEEP_NEIGHBOURS && sweeps->of[i].done > 0 &&
            time >= sweeps->active_until)
            sweeps->of[i] = sweeps->of[--sweeps->count];
        else if (sweeps->of[i].kind == SWEEP_NEIGHBOURS)
            return;
    int64_t paid = max_i64(sweeps->neighbours_paid, time - NEIGHBOURS_BURST * NEIGHBOURS_PAUSE);
    if (rare_id && time - paid >= NEIGHBOURS_PAUSE &&
        add_sweep(sweeps, SWEEP_NEIGHBOURS, container,
                  (struct id_range){rare_id - NEIGHBOUR_IDS / 2, NEIGHBOUR_IDS}, time))
        sweeps->neighbours_paid = paid + NEIGHBOURS_PAUSE;
}

void sweeps_note_active(struct sweeps *sweeps, const struct container *container, int64_t id,
                        int64_t time) {
    if (time < sweeps->active_until)
        return;
    for (unsigned i = 0; i < sweeps->count; i++)
        if (sweeps->of[i].kind == SWEEP_NEIGHBOURS)
            sweeps->of[i] = sweeps->of[--sweeps->count];
    if (add_sweep(sweeps, SWEEP_NEIGHBOURS, container,
                  (struct id_range){id - NEIGHBOUR_IDS / 2, NEIGHBOUR_IDS}, time))
        sweeps->active_until = time + ACTIVE_NEIGHBOURS_LIFETIME;
}

bool sweeps_advance(struct sweeps *sweeps, int64_t time, const struct sweep_visitor *visitor) {
    bool is_subset = false;
    int64_t rare_id = 0;
    struct container rare_container = {0};
    sweeps->has_huge_set = false;
    for (unsigned i = 0; i < sweeps->count; i++) {
        sweeps->has_huge_set |= sweeps->of[i].length > LONGEST_QUICK_SET;
    }
    for (unsigned i = 0; i < sweeps->count;) {
        struct sweep *sweep = &sweeps->of[i];
        struct pass pass = {sweeps, sweep, visitor, .container = &sweep->container};
        if (!advance(&pass, time)) {
            *sweep = sweeps->of[--sweeps->count];
            continue;
        }
        if (pass.rare_id && is_of_large_set(sweep)) {
            rare_id = pass.rare_id;
            rare_container = sweep->container;
        }
        is_subset |= sweep->ends > time;
        i++;
    }
    move_neighbours(sweeps, &rare_container, rare_id, time);
    return is_subset;
}
