#include "agent/record/symbol_cache.h"

struct elf_symbols *symbol_cache_get(struct symbol_cache *cache, const struct module *module) {
    struct elf_symbols *symbols = (struct elf_symbols *)map_get(&cache->libraries, module->id);
    if (symbols)
        return symbols;
    symbols = elf_symbols_load(&module->image);
    if (!symbols || !map_put(&cache->libraries, module->id, (uintptr_t)symbols)) {
        elf_symbols_free(symbols);
        return NULL;
    }
    cache->bytes += elf_symbols_size(symbols);
    return symbols;
}

void symbol_cache_trim(struct symbol_cache *cache, bool all) {
    struct map kept = {0};
    for (size_t i = 0; i < cache->libraries.capacity; i++) {
        struct map_entry entry = cache->libraries.entries[i];
        struct module_description library;
        if (!entry.value || (!all && modules_describe((uint32_t)entry.key, &library) &&
                             library.loaded && map_put(&kept, entry.key, entry.value)))
            continue;
        cache->bytes -= elf_symbols_size((struct elf_symbols *)entry.value);
        elf_symbols_free((struct elf_symbols *)entry.value);
    }
    map_free(&cache->libraries);
    cache->libraries = kept;
}
