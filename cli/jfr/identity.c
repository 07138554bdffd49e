#include "cli/jfr/identity.h"

#include "cli/base/name.h"
#include "common/ascii.h"
#include "common/units.h"
#include <string.h>

/* A chunk that starts within this time of another's end continues it. */
#define MAX_PAUSE SECOND

enum recorder identity_recorder(struct chunk *chunk) {
    const struct metadata *metadata = &chunk->metadata;
    if (metadata_find(metadata, "sampler.Settings"))
        return RECORDER_AGENT;
    bool is_async =
        metadata_find(metadata, "datadog.ExecutionSample") ||
        metadata_find(metadata, "profiler.Log") ||
        pools_contain(&chunk->pools, metadata_find(metadata, "jdk.types.FrameType"), "C++");
    return is_async ? RECORDER_ASYNC : RECORDER_JDK;
}

/* The JDK writes "Java HotSpot(TM) 64-Bit Server VM (17.0.9+9) for linux-amd64 ...". */
static const char *release_name(char *version) {
    char *open = strchr(version, '(');
    while (open && !ascii_is_digit(open[1]))
        open = strchr(open + 1, '(');
    char *close = open ? strchr(open, ')') : NULL;
    if (!close)
        return version;
    *close = '\0';
    return open + 1;
}

bool identity_read(struct jvm *jvm, struct chunk *chunk, struct profile *profile) {
    struct record event;
    struct text text;
    if (!chunk_next_named(chunk, "jdk.JVMInformation", &(struct chunk_cursor){0}, &event))
        return false;
    *jvm = (struct jvm){.pid = value_named(&event, "pid")};
    const char *name =
        name_of_main(pools_named_text(&chunk->pools, &event, "javaArguments", &text));
    jvm->name = profile_add_name(profile, *name ? name : UNKNOWN_JVM);
    jvm->version = profile_add_name(
        profile, release_name(pools_named_text(&chunk->pools, &event, "jvmVersion", &text)));
    uint64_t start = value_named(&event, "jvmStartTime");
    enum recorder recorder = identity_recorder(chunk);
    if (chunk_next_named(chunk, "sampler.Settings", &(struct chunk_cursor){0}, &event)) {
        int id = metadata_field(event.type, "jvmId");
        jvm->id = value_number(&event, id);
        if (strcmp(pools_named_text(&chunk->pools, &event, "timer", &text), "portable") == 0) {
            recorder = RECORDER_COPY;
            start = id < 0 ? 0 : start; /* A copy without that field has its own start there. */
        }
    }
    jvm->starts[recorder] = start;
    return true;
}

static struct range shared_time(const struct range *spans, enum recorder recorder,
                                struct range extent) {
    struct range other = recorder == RECORDER_JDK     ? spans[RECORDER_ASYNC]
                         : recorder == RECORDER_ASYNC ? spans[RECORDER_JDK]
                                                      : (struct range){0};
    return extent.from < other.to && other.from <= extent.to ? other : (struct range){0};
}

struct range identity_shared_time(const struct identity *identity) {
    return shared_time(identity->spans, identity->recorder, identity->jvm.extent);
}

/* Whether the chunk's time and recorder make it a part of the recording that has these spans. */
static bool belongs(const struct range *spans, enum recorder recorder, struct range extent) {
    uint64_t end = spans[recorder].to;
    return (end && (extent.from > end ? extent.from - end : end - extent.from) <= MAX_PAUSE) ||
           shared_time(spans, recorder, extent).to;
}

/* Looks for the JVM in the recording's later chunks. */
static bool search_ahead(struct identity *identity, const struct chunk *first,
                         struct profile *profile, struct jvm *jvm) {
    struct chunk chunk = {0};
    struct range spans[RECORDER_COUNT] = {0};
    spans[identity->recorder] = first->extent;
    bool is_found = false;
    for (identity->searched = first->next;
         !is_found && identity->searched < first->in->size && !input_exhausted(first->in) &&
         chunk_scan(&chunk, first->in, identity->searched) && chunk.by_type &&
         !chunk_is_blank(&chunk);
         identity->searched = chunk.next) {
        enum recorder recorder = identity_recorder(&chunk);
        if (!belongs(spans, recorder, chunk.extent))
            break;
        range_extend(&spans[recorder], chunk.extent);
        is_found = identity_read(jvm, &chunk, profile);
    }
    chunk_free(&chunk);
    return is_found;
}

/* Whether a chunk that names `jvm` is of the same JVM as the chunks before. In doubt it is not:
 * profile_add_jvm has the last word. */
static bool is_same(const struct identity *identity, const struct jvm *jvm, struct range extent,
                    const struct profile *profile) {
    const struct jvm *known = &identity->jvm;
    enum recorder recorder = identity->recorder;
    if (!jvm_is_alike(profile, known, jvm) || known->id != jvm->id)
        return false;
    if (!known->starts[recorder] && shared_time(identity->spans, recorder, extent).to)
        return true;
    return known->starts[recorder] ? known->starts[recorder] == jvm->starts[recorder]
                                   : jvm_start(known) == jvm_start(jvm);
}

bool identity_advance(struct identity *identity, struct chunk *chunk, struct profile *profile) {
    enum recorder recorder = identity->recorder = identity_recorder(chunk);
    struct jvm jvm = {0};
    bool is_named = identity_read(&jvm, chunk, profile), continues = identity->is_known;
    if (is_named)
        continues &= is_same(identity, &jvm, chunk->extent, profile);
    else
        continues &= belongs(identity->spans, recorder, chunk->extent);

    if (!continues) {
        if (!is_named &&
            (chunk->start < identity->searched || !search_ahead(identity, chunk, profile, &jvm)))
            jvm.name = profile_add_name(profile, UNKNOWN_JVM);
        identity->jvm = jvm;
        memset(identity->spans, 0, sizeof identity->spans);
    } else if (jvm.starts[recorder]) {
        identity->jvm.starts[recorder] = jvm.starts[recorder];
    }
    identity->is_known = true;
    identity->jvm.extent = chunk->extent;
    range_extend(&identity->spans[recorder], chunk->extent);
    return !continues;
}
