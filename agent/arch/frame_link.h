/* Reads what a complete frame of HotSpot's generated code has saved of its caller. Native frames
 * need an unwind rule instead. Signal-safe; memory that cannot be read gives 0. */
#pragma once
#include "agent/arch/safe_fetch.h"

/* The address at which the frame whose sp this is will resume, once its callee returns. */
static inline uintptr_t frame_link_pc(uintptr_t caller_sp) {
    return arch_strip_return_address(safe_fetch(caller_sp + ARCH_RETURN_SLOT));
}

/* The whole position of that frame. */
static inline struct position frame_link_caller(uintptr_t caller_sp) {
    return (struct position){frame_link_pc(caller_sp), caller_sp,
                             safe_fetch(caller_sp + ARCH_LINK_SLOT)};
}
