#include "agent/arch/signal_return.h"

bool arch_is_signal_return(uintptr_t pc) {
    (void)pc;
    return false;
}
