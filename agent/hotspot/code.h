/* HotSpot's code cache: which generated code lies at an address. All but code_load are signal-safe,
 * and safe for any address. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

enum blob_kind {
    BLOB_INTERPRETER,
    BLOB_METHOD,        /* A compiled Java method. */
    BLOB_NATIVE_METHOD, /* The compiled wrapper of a native method. */
    BLOB_STUB,
};

struct blob {
    uintptr_t start, end;
    uintptr_t frame_size; /* In bytes, the return address included; 0 if it has no fixed size. */
    enum blob_kind kind;
};

/* Finds the code cache. Call it before the rest, once the JVM is initialised. */
void code_load(void);

/* Whether the address is in the range reserved for generated code. */
bool code_contains(uintptr_t pc);

/* Finds the CodeBlob that holds pc. Returns false if there is none. */
bool code_find(uintptr_t pc, struct blob *blob);

/* Whether the part of the code cache that holds the blob has ample room for more such code. */
bool code_has_room_beside(const struct blob *blob);

/* The address of the blob's name, a C string. */
uintptr_t code_name(const struct blob *blob);

/* Whether pc is the return address in the call stub, through which C calls Java. */
bool code_is_entry(uintptr_t pc);

/* Whether pc is in the stub that C2's code calls to be deoptimised. */
bool code_is_uncommon_trap(uintptr_t pc);

/* Whether the blob is that stub, or the one that all other deoptimisations go through. */
bool code_is_deoptimiser(const struct blob *blob);

/* For compiled methods and native wrappers: the Method, an id that is unique to this compilation,
 * and whether C1 compiled it. */
uintptr_t code_method(const struct blob *blob);
uint32_t code_compile_id(const struct blob *blob);
bool code_is_c1(const struct blob *blob);

/* When the JVM deoptimises a compiled frame, it redirects the return into that frame to a handler.
 * Given the frame's pc and sp, this returns the original pc; for any other frame, pc itself.
 * Without FEATURE_DEOPT, it returns 0 for what may be a handler. */
uintptr_t code_original_pc(const struct blob *blob, uintptr_t pc, uintptr_t sp);
