/* The memory that emulated code sees: its own stores, over the real stack and JavaThread. */
#include "agent/arch/emulator.h"

#include "agent/arch/safe_fetch.h"

static bool is_tracked(const struct emulator *cpu, uintptr_t address) {
    return (address >= cpu->stack_low && address < cpu->stack_high) ||
           (address >= cpu->thread_low && address < cpu->thread_high);
}

uintptr_t emulator_load(const struct emulator *cpu, uintptr_t address) {
    if (!is_tracked(cpu, address))
        return 0;
    for (unsigned i = 0; i < cpu->store_count; i++)
        if (cpu->stores[i].address == address)
            return cpu->stores[i].value;
    return safe_fetch(address);
}

void emulator_store(struct emulator *cpu, uintptr_t address, uintptr_t value) {
    unsigned i = 0;
    while (i < cpu->store_count && cpu->stores[i].address != address)
        i++;
    if (i < EMULATOR_STORES && is_tracked(cpu, address)) {
        cpu->stores[i].address = address;
        cpu->stores[i].value = value;
        cpu->store_count += i == cpu->store_count;
    }
}
