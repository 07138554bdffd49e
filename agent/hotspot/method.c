#include "agent/hotspot/method.h"

#include "agent/hotspot/method_handle.h"
#include "agent/hotspot/unsigned5.h"
#include "common/hash.h"

enum { METHOD_MODIFIERS = 0x1dff, CLASS_MODIFIERS = 0x761f };
enum { HAS_LINE_TABLE = 1, LINE_ESCAPE = 0xff, MAX_LINE_ENTRIES = 65536 };

static uintptr_t constant_part(uintptr_t method) { return safe_fetch(method + vm.method_const); }

static uintptr_t pool_of(uintptr_t constant) { return safe_fetch(constant + vm.const_pool); }

uintptr_t method_holder(uintptr_t method) {
    return safe_fetch(pool_of(constant_part(method)) + vm.pool_holder);
}

struct method_names method_names(uintptr_t method) {
    uintptr_t constant = constant_part(method), pool = pool_of(constant);
    uintptr_t holder = safe_fetch(pool + vm.pool_holder), entries = pool + vm.pool_size;
    return (struct method_names){
        .holder = safe_fetch(holder + vm.class_name),
        .name = safe_fetch(entries + safe_fetch16(constant + vm.const_name) * sizeof(uintptr_t)),
        .descriptor =
            safe_fetch(entries + safe_fetch16(constant + vm.const_signature) * sizeof(uintptr_t)),
        .modifiers = safe_fetch16(method + vm.method_access) & METHOD_MODIFIERS,
        .holder_modifiers = safe_fetch16(holder + vm.class_access) & CLASS_MODIFIERS,
    };
}

/* The address alone is not enough, as a new Symbol often gets that of a freed one. JDK 8 gives each
 * Symbol a random number. On later JDKs, where aliases are rare, the text is hashed. */
static uint64_t add_symbol(uint64_t hash, uintptr_t symbol) {
    return hash_word(
        hash_word(hash, symbol),
        layout_has(vm.symbol_number)
            ? safe_fetch32(symbol + vm.symbol_number)
            : safe_fetch_hash(symbol + vm.symbol_body, safe_fetch16(symbol + vm.symbol_length)));
}

uint64_t method_fingerprint(uintptr_t method) {
    struct method_names names = method_names(method);
    uint64_t hash = safe_fetch16(constant_part(method) + vm.const_code_size);
    return add_symbol(add_symbol(add_symbol(hash, names.holder), names.name), names.descriptor);
}

bool method_is_valid(uintptr_t method) {
    uintptr_t constant = constant_part(method),
              holder = constant ? safe_fetch(pool_of(constant) + vm.pool_holder) : 0;
    uintptr_t methods = holder ? safe_fetch(holder + vm.class_methods) : 0;
    uint32_t count = methods ? safe_fetch32(methods) : 0; /* An Array starts with its length. */
    if (!count)
        return false;
    /* A method's number is its index in that array, unless the class has been redefined. */
    uint32_t number = safe_fetch16(constant + vm.const_number);
    if (number < count &&
        safe_fetch(methods + vm.method_array_data + number * sizeof method) == method)
        return true;
    if (method_handle_resolve(method_handle_find(method)) == method)
        return true;
    for (uint32_t i = 0; i < count && count <= UINT16_MAX; i++)
        if (safe_fetch(methods + vm.method_array_data + i * sizeof method) == method)
            return true;
    return false;
}

int method_bci(uintptr_t method, uintptr_t bytecode) {
    uintptr_t constant = constant_part(method), index = bytecode - (constant + vm.const_size);
    return constant && index < safe_fetch16(constant + vm.const_code_size) ? (int)index : -1;
}

int method_line(uintptr_t method, int bci) {
    uintptr_t constant = constant_part(method);
    if (bci < 0 || !(safe_fetch16(constant + vm.const_flags) & HAS_LINE_TABLE))
        return -1;
    /* The line table follows the bytecode. Each entry is a step in the bytecode index and a step in
     * the line, packed into one byte where they fit. */
    uintptr_t at = constant + vm.const_size + safe_fetch16(constant + vm.const_code_size);
    int64_t index = 0, line = 0, best_index = -1, best_line = -1;
    for (int i = 0; i < MAX_LINE_ENTRIES && best_index != bci; i++) {
        uint8_t pair = safe_fetch8(at++);
        if (pair == 0)
            break;
        index += pair == LINE_ESCAPE ? unsigned5_read_signed(&at) : pair >> 3;
        line += pair == LINE_ESCAPE ? unsigned5_read_signed(&at) : pair & 7;
        if (index <= bci && index >= best_index) {
            best_index = index;
            best_line = line;
        }
    }
    return (int)best_line;
}

bool method_symbol_starts_with(uintptr_t symbol, const char *prefix) {
    size_t length = safe_fetch16(symbol + vm.symbol_length), i = 0;
    while (prefix[i] && i < length &&
           safe_fetch8(symbol + vm.symbol_body + i) == (uint8_t)prefix[i])
        i++;
    return prefix[i] == '\0';
}

bool method_symbol_text(uintptr_t symbol, char *out, size_t size) {
    size_t length = safe_fetch16(symbol + vm.symbol_length);
    length = length < size ? length : size - 1;
    out[length] = '\0';
    return length > 0 && safe_fetch_bytes(out, symbol + vm.symbol_body, length);
}

uintptr_t method_native_function(uintptr_t method) { return safe_fetch(method + vm.method_size); }

static _Atomic uintptr_t permanent_loaders[2];

static uintptr_t loader_of(uintptr_t method) {
    return layout_has(vm.class_loader_data)
               ? safe_fetch(method_holder(method) + vm.class_loader_data)
               : 0;
}

void method_note_permanent_loader(uintptr_t method, bool is_of_boot_loader) {
    permanent_loaders[is_of_boot_loader] = loader_of(method);
}

bool method_knows_permanent_loader(bool is_of_boot_loader) {
    return permanent_loaders[is_of_boot_loader] != 0;
}

bool method_is_permanent(uintptr_t method) {
    uintptr_t loader = loader_of(method);
    return loader && (loader == permanent_loaders[0] || loader == permanent_loaders[1]);
}
