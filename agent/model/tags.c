#include "agent/model/tags.h"

#include "common/hash.h"
#include "common/map.h"
#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map by_hash;
static _Atomic(const char *) names[TAG_LIMIT + 1];

uint16_t tags_add(const char *name) {
    uint64_t hash = hash_bytes(0, name, strlen(name));
    pthread_mutex_lock(&lock);
    uint64_t tag = map_get(&by_hash, hash), next = by_hash.count + 1;
    char *copy = !tag && next <= TAG_LIMIT ? strdup(name) : NULL;
    if (copy && map_put(&by_hash, hash, next))
        names[tag = next] = copy;
    else
        free(copy);
    pthread_mutex_unlock(&lock);
    return tag ? (uint16_t)tag : TAG_OVERFLOW;
}

const char *tags_name(uint64_t tag) { return tag <= TAG_LIMIT ? names[tag] : "(other tags)"; }
