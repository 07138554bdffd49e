/* The slots through which a loaded library calls the functions of others. */
#pragma once

/* Has the library of that dlopen handle call `function` in place of the one named. Returns what it
 * called before, to put back; or NULL, with nothing changed, if it has no such slot. */
void *imports_exchange(void *handle, const char *name, void *function);
