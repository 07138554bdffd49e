/* Tells from a name which part of the JVM is at work. Each returns VM_TAG_COUNT for an unknown
 * name. Any thread. */
#pragma once
#include "common/jfr/schema.h"

/* By the demangled name of a function of libjvm.so. */
enum vm_tag vm_tag_of_function(const char *name);

/* By the name of one of the JVM's own threads. This works even if libjvm.so is stripped. */
enum vm_tag vm_tag_of_thread(const char *name);
