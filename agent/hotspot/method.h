/* Reads HotSpot's Method from memory. Unlike JVMTI, this neither waits for a safepoint nor crashes
 * on a class that is being unloaded. Signal-safe, and safe for any address. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* In the modifiers. */
enum { METHOD_SYNCHRONIZED = 0x20, METHOD_NATIVE = 0x100, METHOD_ABSTRACT = 0x400 };

struct method_names {
    uintptr_t holder, name, descriptor; /* Addresses of Symbols: see method_symbol_text. */
    uint16_t modifiers, holder_modifiers;
};

/* A hash of the method's names and size. It tells a method that has no jmethodID from another that
 * is later allocated at the same address. */
uint64_t method_fingerprint(uintptr_t method);

/* Whether the address is that of a Method, as its class confirms. */
bool method_is_valid(uintptr_t method);

/* The bytecode index of a pointer into the method's code, or -1 if it points elsewhere. */
int method_bci(uintptr_t method, uintptr_t bytecode);

/* The source line of a bytecode index, or -1. */
int method_line(uintptr_t method, int bci);

struct method_names method_names(uintptr_t method);

/* The function that a native method is bound to. */
uintptr_t method_native_function(uintptr_t method);

/* The Klass that declares the method. */
uintptr_t method_holder(uintptr_t method);

/* Records that the method's class loader is never unloaded, and tells whether one has been
 * recorded. There is room for the boot loader and one other. */
void method_note_permanent_loader(uintptr_t method, bool is_of_boot_loader);
bool method_knows_permanent_loader(bool is_of_boot_loader);

/* Whether the method belongs to one of those two loaders, and so is never unloaded. */
bool method_is_permanent(uintptr_t method);

bool method_symbol_starts_with(uintptr_t symbol, const char *prefix);

/* Copies a Symbol's modified UTF-8, cut to fit and terminated. False if it cannot be read. */
bool method_symbol_text(uintptr_t symbol, char *out, size_t size);
