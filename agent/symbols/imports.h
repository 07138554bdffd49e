/* Patches the GOT slots through which a loaded library calls other libraries. */
#pragma once

/* Makes the library with that dlopen handle call `function` in place of the import `name`. Returns
 * the previous target, for restoring; or NULL, with nothing changed, on failure. Never in a signal
 * handler. */
void *imports_exchange(void *handle, const char *name, void *function);
