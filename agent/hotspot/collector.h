/* Which collector the JVM has, why it collects, and how full the heap is. All but collector_load
 * take no lock, and read only structures that last as long as the JVM. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

enum { COLLECTOR_CAUSE_SIZE = 48 };

/* Call it before the rest, once the JVM is initialised. */
void collector_load(void);

/* Whether a collection is a cycle of several pauses, as with ZGC and Shenandoah. */
bool collector_is_concurrent(void);
bool collector_is_zgc(void);
bool collector_is_shenandoah(void);

/* As the JDK's recorder names a collection of the young generation, or of the whole heap. */
const char *collector_name(bool is_full);

/* At the end of a pause: the cause of its collection, as -Xlog:gc words it; "" if unknown. */
void collector_cause(char cause[COLLECTOR_CAUSE_SIZE]);

/* Whether the JVM says that no collection is under way. */
bool collector_is_idle(void);

/* The bytes of the heap that are in use, or -1 if unknown. Except with a concurrent collector, it
 * is right only within a pause. */
int64_t collector_used(void);
