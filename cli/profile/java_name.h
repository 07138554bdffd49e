/* Formats classes and methods as Java source does. Each function appends to `out`. */
#pragma once
#include "common/buffer.h"

/* java/lang/String as java.lang.String, and [B as byte[]. With `is_stable`, leaves out the
 * addresses and counters that make a generated class differ from run to run. */
void java_name_class(struct buffer *out, const char *name, bool is_stable);

/* Where the last `parts` parts of a dotted name begin, of those before `end`. The address of a
 * hidden class, and the ".class" of a lock, belong to the part before them. */
const char *java_name_last_parts(const char *name, const char *end, int parts);

/* With `is_stable`, lambda$run$3 as lambda$run. */
void java_name_method(struct buffer *out, const char *name, bool is_stable);

/* (ILjava/lang/String;Ljava/util/List;)V as (int, String, java.util.List). */
void java_name_parameters(struct buffer *out, const char *descriptor);

/* Whether the method, named with its class, is one that has no source code. */
bool java_name_is_generated(const char *name);
