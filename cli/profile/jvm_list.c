#include "cli/profile/jvm_list.h"

#include "cli/profile/profile.h"
#include "common/hash.h"
#include "common/units.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* The agent derives the start from two clocks, anew for each recording. */
    AGENT_JITTER_MILLIS = 2,
    /* How far two recorders disagree on one start. A JVM initialises itself in less, even on a busy
     * machine. */
    RECORDER_SKEW_MILLIS = 5000,
    /* A new description is compared with this many of the latest JVMs, which bounds the time. */
    MAX_CANDIDATES = 4096,
};

static const uint64_t DIFFERENT = UINT64_MAX;

static bool is_unnamed(const struct profile *profile, const struct jvm *jvm) {
    return strcmp(profile_name(profile, jvm->name), UNKNOWN_JVM) == 0;
}

bool jvm_is_alike(const struct profile *profile, const struct jvm *a, const struct jvm *b) {
    return (!a->pid || !b->pid || a->pid == b->pid) &&
           (a->name == b->name || is_unnamed(profile, a) || is_unnamed(profile, b));
}

uint64_t jvm_start(const struct jvm *jvm) {
    for (int recorder = 0; recorder < RECORDER_COUNT; recorder++)
        if (jvm->starts[recorder])
            return jvm->starts[recorder];
    return 0;
}

static uint64_t apart(uint64_t a, uint64_t b) { return a > b ? a - b : b - a; }

/* Returns DIFFERENT for two JVMs. Otherwise, the smaller the result, the better the match. */
static uint64_t distance(const struct profile *profile, const struct jvm *a, const struct jvm *b) {
    if (a->side != b->side || a->is_file != b->is_file)
        return DIFFERENT;
    if (a->id && b->id)
        return a->id == b->id && a->pid == b->pid ? 0 : DIFFERENT;
    uint64_t a_start = jvm_start(a), b_start = jvm_start(b);
    if (!a_start || !b_start)
        return a->name == b->name && a->pid == b->pid ? DIFFERENT - 1 : DIFFERENT;
    if (!jvm_is_alike(profile, a, b))
        return DIFFERENT;
    for (int recorder = 0; recorder < RECORDER_COUNT; recorder++) {
        uint64_t allowed = recorder == RECORDER_AGENT ? AGENT_JITTER_MILLIS : 0;
        if (a->starts[recorder] && b->starts[recorder])
            return apart(a->starts[recorder], b->starts[recorder]) <= allowed ? 0 : DIFFERENT;
    }
    /* A JVM that is restarted at once starts after its predecessor's last chunk. */
    bool lived_together =
        a_start <= b->last_seen / MILLISECOND && b_start <= a->last_seen / MILLISECOND;
    uint64_t skew = apart(a_start, b_start);
    return lived_together && skew <= RECORDER_SKEW_MILLIS ? skew : DIFFERENT;
}

/* Returns the number of the best match plus one, or 0. */
static uint64_t find_match(const struct profile *profile, const struct jvm *jvm) {
    size_t count;
    const struct jvm *all = profile_jvms(profile, &count);
    uint64_t least = DIFFERENT, best = 0;
    for (size_t i = count > MAX_CANDIDATES ? count - MAX_CANDIDATES : 0; i < count; i++) {
        uint64_t found = distance(profile, &all[i], jvm);
        if (found < least) {
            least = found;
            best = i + 1;
        }
    }
    return best;
}

/* The hash leaves out name numbers, which depend on what else a pass has read. */
static uint64_t key_of(const struct profile *profile, const struct jvm *jvm) {
    const char *name = profile_name(profile, jvm->name);
    const uint64_t numbers[] = {jvm->pid, jvm->id, jvm->is_file};
    uint64_t hash = hash_bytes(hash_bytes(0, name, strlen(name)), numbers, sizeof numbers);
    return hash_bytes(hash, jvm->starts, sizeof jvm->starts);
}

static uint64_t add_row(struct profile *profile, struct jvm jvm) {
    const uint64_t label[] = {jvm.name, jvm.pid, jvm.side}, key[] = {jvm.key, jvm.side};
    uint64_t hash = hash_bytes(0, label, sizeof label);
    jvm.namesakes = (uint32_t)map_get(&profile->jvm_index.namesakes, hash);
    jvm.extent = (struct range){0};
    jvm.recorded_nanos = 0;
    profile->jvms.rows.failed |= !map_put(&profile->jvm_index.namesakes, hash, jvm.namesakes + 1);
    return keyed_add(&profile->jvms, key, sizeof key, &jvm, sizeof jvm) + (uint64_t)1;
}

/* Fills in what the earlier recordings did not say. */
static void complete(const struct profile *profile, struct jvm *known, const struct jvm *more) {
    known->name = is_unnamed(profile, known) ? more->name : known->name;
    known->version = known->version ? known->version : more->version;
    known->pid = known->pid ? known->pid : more->pid;
    known->id = known->id ? known->id : more->id;
    known->last_seen = more->last_seen > known->last_seen ? more->last_seen : known->last_seen;
    for (int recorder = 0; recorder < RECORDER_COUNT; recorder++)
        if (!known->starts[recorder])
            known->starts[recorder] = more->starts[recorder];
}

uint32_t profile_add_jvm(struct profile *profile, struct jvm jvm, struct range counted) {
    jvm.side = profile->side;
    jvm.last_seen = jvm.extent.to;
    jvm.key = key_of(profile, &jvm);
    uint64_t key = hash_word(jvm.key, jvm.side), found = map_get(&profile->jvm_index.numbers, key);
    if (!found && !keyed_failed(&profile->jvms)) {
        found = jvm.is_file ? 0 : find_match(profile, &jvm);
        found = found ? found : add_row(profile, jvm);
        profile->jvms.rows.failed |= !map_put(&profile->jvm_index.numbers, key, found);
    }
    if (keyed_failed(&profile->jvms))
        return 0;
    struct jvm *known = (struct jvm *)profile->jvms.rows.data + found - 1;
    complete(profile, known, &jvm);
    range_extend(&profile->extent, jvm.extent);
    struct range part = range_clip(profile->selection.range, jvm.extent);
    if (part.from < part.to || jvm.extent.from == jvm.extent.to) {
        struct range again = counted.to ? range_clip(counted, part) : (struct range){0};
        known->recorded_nanos =
            saturating_add(known->recorded_nanos, part.to - part.from - (again.to - again.from));
        range_extend(&known->extent, part);
        if (known->recorded_nanos > known->extent.to - known->extent.from) /* Recordings overlap. */
            known->recorded_nanos = known->extent.to - known->extent.from;
    }
    return (uint32_t)(found - 1);
}

struct pid_text jvm_pid_text(const struct jvm *jvm) {
    struct pid_text pid = {""};
    int size = jvm->pid ? snprintf(pid.text, sizeof pid.text, "%" PRIu64, jvm->pid) : 0;
    if (jvm->namesakes)
        snprintf(pid.text + size, sizeof pid.text - (size_t)size, "#%" PRIu32, jvm->namesakes + 1);
    return pid;
}

struct range profile_recorded(const struct profile *profile) {
    size_t count;
    const struct jvm *jvms = profile_jvms(profile, &count);
    struct range all = {0};
    for (size_t i = 0; i < count; i++)
        range_extend(&all, jvms[i].extent);
    return all;
}

/* JDK 8 gives HotSpot's own version instead, as in 25.472-b08. */
long jvm_release(const struct profile *profile, const struct jvm *jvm) {
    const char *version = profile_name(profile, jvm->version);
    bool is_8 =
        strncmp(version, "1.8", 3) == 0 ||
        (strncmp(version, "25.", 3) == 0 && version[3 + strspn(version + 3, "0123456789")] == '-');
    return is_8 ? 8 : strtol(version, NULL, 10);
}

bool jvm_samples_heap(const struct profile *profile, const struct jvm *jvm) {
    long release = jvm_release(profile, jvm);
    const char *version = profile_name(profile, jvm->version);
    bool is_early_21 = release == 21 && (version[2] != '.' || (strncmp(version, "21.0.", 5) == 0 &&
                                                               strtol(version + 5, NULL, 10) < 2));
    return !release || (release >= 11 && release != 19 && release != 20 && !is_early_21);
}
