/* Tells from names which part of the JVM is at work. Each gives VM_TAG_COUNT for none. */
#pragma once
#include "common/jfr/schema.h"

/* A function of libjvm.so, demangled. */
enum vm_tag vm_tag_of_function(const char *name);

/* One of the JVM's own threads. This serves where libjvm.so is stripped. */
enum vm_tag vm_tag_of_thread(const char *name);
