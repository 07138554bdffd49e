/* The symbol tables of the libraries that samples have touched. All consumers share one cache. The
 * writer thread only. */
#pragma once
#include "agent/symbols/modules.h"
#include "common/map.h"

/* All zeros is empty. */
struct symbol_cache {
    struct map libraries; /* From a module's id to its struct elf_symbols. */
    size_t bytes;
};

/* Returns the module's symbols, loading them if need be, or NULL on failure. They stay valid until
 * the next symbol_cache_trim. */
struct elf_symbols *symbol_cache_get(struct symbol_cache *cache, const struct module *module);

/* Frees the symbol tables of unloaded libraries, or with `all` every one. */
void symbol_cache_trim(struct symbol_cache *cache, bool all);
