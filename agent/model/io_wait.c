#include "agent/model/io_wait.h"

#include "common/hash.h"
#include "common/map.h"
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ELLIPSIS "..."

enum { OVERFLOW = IO_TARGET_LIMIT + 1 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map by_hash;
static _Atomic(char *) names[IO_TARGET_LIMIT + 1];
static atomic_size_t bytes;

const char *io_descriptor_name(enum descriptor_kind kind) {
#define DESCRIPTOR_AS_NAME(kind, name) name,
    static const char *const kinds[] = {DESCRIPTOR_KINDS(DESCRIPTOR_AS_NAME)};
    return kinds[kind];
}

static char *copy_end(const char *name) {
    size_t length = strlen(name);
    if (length < IO_TARGET_SIZE)
        return strdup(name);
    name += length - (IO_TARGET_SIZE - sizeof ELLIPSIS);
    while (((unsigned char)*name & 0xc0) == 0x80) /* The rest of a UTF-8 character. */
        name++;
    char *copy;
    return asprintf(&copy, ELLIPSIS "%s", name) < 0 ? NULL : copy;
}

/* Returns 0 if the name is new, and the table has `most` names already. */
static uint64_t find_or_add(const char *name, size_t most) {
    uint64_t hash = hash_bytes(0, name, strlen(name));
    uint64_t target = map_get(&by_hash, hash), next = by_hash.count + 1;
    char *copy = !target && next <= most ? copy_end(name) : NULL;
    if (copy && map_put(&by_hash, hash, next)) {
        bytes += strlen(copy) + 1 + 4 * sizeof(struct map_entry);
        names[target = next] = copy;
    } else {
        free(copy);
    }
    return target;
}

uint16_t io_targets_add(const char *name, const char *group) {
    pthread_mutex_lock(&lock);
    uint64_t target = find_or_add(name, group ? IO_TARGET_LIMIT / 2 : IO_TARGET_LIMIT);
    if (!target && group)
        target = find_or_add(group, IO_TARGET_LIMIT - IO_TARGET_LIMIT / 4);
    pthread_mutex_unlock(&lock);
    return target ? (uint16_t)target : OVERFLOW;
}

const char *io_targets_name(uint16_t target) {
    return target < OVERFLOW ? names[target] : "(other targets)";
}

size_t io_targets_memory(void) { return bytes; }

void io_targets_forget(void) {
    pthread_mutex_lock(&lock);
    for (size_t i = 1; i <= by_hash.count; i++)
        free(atomic_exchange(&names[i], NULL));
    map_free(&by_hash);
    bytes = 0;
    pthread_mutex_unlock(&lock);
}
