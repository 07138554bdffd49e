#include "agent/hotspot/stubs.h"

#include "agent/arch/safe_fetch.h"
#include "agent/hotspot/code.h"
#include "common/buffer.h"
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { MAX_STUBS = 8192 };

struct stub {
    uintptr_t start, size;
    char name[48];
};

static struct buffer stubs;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void blob_name(uintptr_t pc, char *out, size_t size) {
    struct blob blob;
    uintptr_t name = code_find(pc, &blob) && blob.kind != BLOB_METHOD ? code_name(&blob) : 0;
    size_t length = 0;
    while (name && length < size - 1 && (out[length] = (char)safe_fetch8(name + length)) != '\0')
        length++;
    out[length] = '\0';
}

static _Atomic uintptr_t entry_barrier;

bool stubs_is_entry_barrier(uintptr_t start) { return start && start == entry_barrier; }

void stubs_add(const char *name, uintptr_t start, size_t size) {
    if (strstr(name, "method_entry_barrier"))
        entry_barrier = start;
    struct stub stub = {.start = start, .size = size};
    blob_name(start, stub.name, sizeof stub.name);
    /* A blob with a single routine carries the name itself, and may be freed, so it is not
     * recorded. Blobs that hold several routines are never freed. */
    if (strstr(name, stub.name) || strstr(stub.name, name))
        return;
    snprintf(stub.name, sizeof stub.name, "%s", name);
    pthread_mutex_lock(&lock);
    if (stubs.size < MAX_STUBS * sizeof stub)
        buffer_append(&stubs, &stub, sizeof stub);
    pthread_mutex_unlock(&lock);
}

void stubs_name(uintptr_t pc, char *out, size_t size) {
    pthread_mutex_lock(&lock);
    const struct stub *all = (const struct stub *)stubs.data, *smallest = NULL;
    for (size_t i = 0; i < stubs.size / sizeof *all; i++)
        if (pc - all[i].start < all[i].size && (!smallest || all[i].size < smallest->size))
            smallest = &all[i];
    if (smallest)
        snprintf(out, size, "%s", smallest->name);
    else
        blob_name(pc, out, size);
    pthread_mutex_unlock(&lock);
}

void stubs_forget_all(void) {
    pthread_mutex_lock(&lock);
    buffer_free(&stubs);
    pthread_mutex_unlock(&lock);
}
