#include "agent/arch/signal_return.h"

#include "agent/arch/safe_fetch.h"

bool arch_is_signal_return(uintptr_t pc) {
    /* mov $__NR_rt_sigreturn, %rax; syscall */
    static const uint8_t code[] = {0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05};
    uint8_t found[sizeof code];
    for (uintptr_t start = pc + 1; start + sizeof code > pc; start--)
        if (safe_fetch_bytes(found, start, sizeof found) && memcmp(found, code, sizeof code) == 0)
            return true;
    return false;
}
