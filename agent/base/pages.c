#include "agent/base/pages.h"

#include "agent/base/health.h"
#include <sys/mman.h>

void *pages_reserve(size_t size) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    madvise(pages, size, MADV_NOHUGEPAGE);
    return pages;
}

void *pages_map(size_t size) {
    void *pages = pages_reserve(size);
    health_add(HEALTH_memory, pages ? (int64_t)size : 0);
    return pages;
}

void pages_unmap(void *pages, size_t size) {
    if (pages) {
        munmap(pages, size);
        health_add(HEALTH_memory, -(int64_t)size);
    }
}
