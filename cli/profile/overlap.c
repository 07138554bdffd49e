#include "cli/profile/overlap.h"

#include "cli/base/timestamp.h"
#include "common/hash.h"
#include <stdlib.h>

struct chunk_extent {
    uint64_t jvm, group;
    struct range extent;
};

bool overlap_is_repeat(struct profile *profile, uint64_t fingerprint) {
    struct map *chunks = &profile->overlap.chunks;
    uint64_t key = hash_word(fingerprint, profile->side), file = map_get(chunks, key);
    if (!file)
        profile->overlap.extents.failed |= !map_put(chunks, key, profile->overlap.files);
    return file && file != profile->overlap.files;
}

void overlap_add(struct profile *profile, uint32_t jvm, uint64_t group, struct range extent) {
    buffer_append(&profile->overlap.extents, &(struct chunk_extent){jvm, group, extent},
                  sizeof(struct chunk_extent));
}

static int by_jvm_and_start(const void *left, const void *right) {
    const struct chunk_extent *a = left, *b = right;
    const uint64_t keys[][2] = {
        {a->jvm, b->jvm}, {a->group, b->group}, {a->extent.from, b->extent.from}};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

/* Consecutive chunks can overlap slightly, as a chunk's start and length come from different
 * clocks. */
static bool overlaps(struct range earlier, struct range later) {
    struct range both = range_clip(earlier, later);
    uint64_t shorter = min_nonzero(earlier.to - earlier.from, later.to - later.from);
    return both.to - both.from > shorter / 20;
}

static void warn(struct profile *profile, const struct chunk_extent *chunk) {
    const struct jvm *jvm = profile_jvms(profile, NULL) + chunk->jvm;
    struct error line;
    error_set(&line,
              "recordings of %.200s (pid %s) overlap from %s; a sample that is in two of "
              "them counts twice",
              profile_name(profile, jvm->name), jvm_pid_text(jvm).text,
              timestamp_format(chunk->extent.from, true).text);
    buffer_append_text(&profile->warnings, line.text);
    buffer_append_text(&profile->warnings, "\n");
}

void overlap_warn(struct profile *profile) {
    struct chunk_extent *all = (struct chunk_extent *)profile->overlap.extents.data;
    size_t count = profile_failed(profile) ? 0 : profile->overlap.extents.size / sizeof *all;
    if (count)
        qsort(all, count, sizeof *all, by_jvm_and_start);
    const struct chunk_extent *furthest = all, *warned = NULL;
    for (size_t i = 1; i < count; i++) {
        const struct chunk_extent *chunk = &all[i];
        bool is_alike = chunk->jvm == furthest->jvm && chunk->group == furthest->group;
        if (is_alike && overlaps(furthest->extent, chunk->extent) &&
            !(warned && warned->jvm == chunk->jvm))
            warn(profile, warned = chunk);
        if (!is_alike || chunk->extent.to > furthest->extent.to)
            furthest = chunk;
    }
    profile->overlap.extents.size = 0;
}
