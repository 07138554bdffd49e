#include "agent/calls/classes.h"

#include "agent/calls/metaspace.h"
#include "agent/hotspot/jvm.h"
#include "common/buffer.h"
#include "common/hash.h"
#include "common/map.h"
#include <pthread.h>
#include <stdlib.h>

/* The holder of this lock runs no Java code, but may wait for a safepoint. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map chains;

static struct counted_class *add(JNIEnv *jni, uint64_t key, const char *name, jobject loader) {
    struct counted_class *entry = calloc(1, sizeof *entry + strlen(name) + 1);
    if (!entry)
        return NULL;
    stpcpy(entry->name, name);
    entry->next = (struct counted_class *)map_get(&chains, key);
    entry->loader = loader ? (*jni)->NewWeakGlobalRef(jni, loader) : NULL;
    if ((entry->loader || !loader) && map_put(&chains, key, (uintptr_t)entry))
        return entry;
    (*jni)->ExceptionClear(jni);
    (*jni)->DeleteWeakGlobalRef(jni, entry->loader);
    free(entry);
    return NULL;
}

static bool has_loader(JNIEnv *jni, const struct counted_class *entry, jobject loader) {
    return entry->loader && loader ? (*jni)->IsSameObject(jni, entry->loader, loader)
                                   : entry->loader == loader;
}

struct counted_class *classes_find(JNIEnv *jni, const char *name, jobject loader, bool adds) {
    jint code = 0;
    if (loader)
        (*jvm.ti)->GetObjectHashCode(jvm.ti, loader, &code);
    uint64_t key = hash_bytes((uint64_t)code, name, strlen(name));
    pthread_mutex_lock(&lock);
    struct counted_class *entry = (struct counted_class *)map_get(&chains, key);
    while (entry && (strcmp(entry->name, name) != 0 || !has_loader(jni, entry, loader)))
        entry = entry->next;
    if (!entry && adds)
        entry = add(jni, key, name, loader);
    pthread_mutex_unlock(&lock);
    return entry;
}

struct counted_class *classes_of(JNIEnv *jni, jclass type, char name[CLASSES_NAME_SIZE],
                                 bool adds) {
    jobject loader = NULL;
    jvm_class_name(type, name, CLASSES_NAME_SIZE);
    jvm_to_standard_utf8(name);
    (*jvm.ti)->GetClassLoader(jvm.ti, type, &loader);
    struct counted_class *entry = classes_find(jni, name, loader, adds);
    (*jni)->DeleteLocalRef(jni, loader);
    return entry;
}

bool classes_is_redefined(jclass redefined, const char *name) {
    char own[CLASSES_NAME_SIZE];
    if (!redefined || !name)
        return false;
    jvm_class_name(redefined, own, sizeof own);
    return strncmp(own, name, sizeof own - 1) == 0;
}

/* Frees the entries whose loader has been collected, and returns the chain's new head. A class is
 * unloaded only with its loader, and by then none of its code can run. */
static struct counted_class *sweep_chain(JNIEnv *jni, struct counted_class *first) {
    for (struct counted_class **link = &first, *entry; (entry = *link);) {
        if (!entry->loader || !(*jni)->IsSameObject(jni, entry->loader, NULL)) {
            link = &entry->next;
            continue;
        }
        *link = entry->next;
        for (int i = 0; i < PURPOSES; i++)
            method_table_unload(purposes[i].table, &entry->methods[i]);
        metaspace_give_back(entry->metaspace);
        (*jni)->DeleteWeakGlobalRef(jni, entry->loader);
        free(entry);
    }
    return first;
}

void classes_sweep(JNIEnv *jni) {
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < chains.capacity;) {
        struct map_entry *place = &chains.entries[i];
        struct counted_class *first = sweep_chain(jni, (struct counted_class *)place->value);
        if (place->value && !first) /* Another entry may move into this place, so stay here. */
            map_remove(&chains, place->key);
        else
            chains.entries[i++].value = (uintptr_t)first;
    }
    pthread_mutex_unlock(&lock);
}
