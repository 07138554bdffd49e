/* What the APIs share with the library's entry points. */
#pragma once
#include "common/control.h"
#include "common/error.h"
#include <jni.h>

/* The function of that name in the copy of the library that was loaded first; or NULL if this is
 * that copy. Two would each take the other's handlers for a stranger's, so the first does all. */
void *entry_in_earlier_copy(const char *name);

/* Any thread of a JVM that runs Java code. Does what an attach with these options does. */
enum attach_result entry_attach(JavaVM *java_vm, const char *text, struct error *err);
