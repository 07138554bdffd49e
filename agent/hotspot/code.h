/* HotSpot's code cache: what generated code lies at an address. All but code_load is signal-safe
 * and survives a wrong address. */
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

/* Once the JVM is initialised. */
void code_load(void);

/* Whether the address is in the range reserved for generated code. */
bool code_contains(uintptr_t pc);

bool code_find(uintptr_t pc, struct blob *blob);

/* The address of the blob's name, a C string. */
uintptr_t code_name(const struct blob *blob);

/* Whether a Java method that returns to pc was called from C. */
bool code_is_entry(uintptr_t pc);

/* For compiled methods and wrappers: the Method, a number that no other compilation has, and
 * whether C1 compiled it. */
uintptr_t code_method(const struct blob *blob);
uint32_t code_compile_id(const struct blob *blob);
bool code_is_c1(const struct blob *blob);

/* The JVM redirects the return into a compiled frame that it has deoptimised. This gives the
 * return address as it was. */
uintptr_t code_original_pc(const struct blob *blob, uintptr_t pc, uintptr_t sp);
