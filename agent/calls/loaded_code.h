/* The code that the JVM holds for a class, read through JVMTI. On a Java thread that holds a
 * reference to the class. */
#pragma once
#include "agent/bytecode/classfile.h"
#include "agent/model/frame.h"
#include <jvmti.h>

struct loaded_code {
    struct classfile file; /* Only the constants are filled in. */
    unsigned char *pool;
    bool is_readable;
};

/* The caller closes the result, whether it is readable or not. */
struct loaded_code loaded_code_open(jclass type);
void loaded_code_close(struct loaded_code *code);

/* Whether the method has been rewritten for that purpose. False if that cannot be told. */
bool loaded_code_is_rewritten(const struct loaded_code *code, struct method_handle method,
                              enum purpose purpose);

/* As loops_may_run_long, for a frame of the method. True if the code cannot be read. */
bool loaded_code_may_run_long(const struct loaded_code *code, struct method_handle method,
                              uint32_t bci);
