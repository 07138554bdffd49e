/* sampler's C API: recordings, tags and counters for native code in a JVM. Link with -lsampler.
 *
 * The library is the agent itself, so a process has one copy however the agent is loaded. Without a
 * recording, tags have no effect, and counters still count. Any thread may call any function,
 * attached to the JVM or not, but no signal handler may. */
#ifndef SAMPLER_H
#define SAMPLER_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* A function that fails returns one of these codes, or NULL, and changes nothing. */
enum {
    SAMPLER_OK = 0,
    SAMPLER_BAD_ARGUMENT = -1, /* An option or a name is bad, or the name is taken. */
    SAMPLER_BAD_STATE = -2,    /* There is a recording already, or none, or none can begin. */
    SAMPLER_BAD_FILE = -3
};

/* Why the calling thread's last failure happened, and the remedy, in one line of UTF-8. */
const char *sampler_error(void);

/* Recordings. Options are the agent's, such as "interval=1ms,file=a.jfr". These wait for the JVM,
 * so do not call them in a JNI critical region, or from a JVMTI callback that must not use JNI. */

int sampler_start(const char *options);
int sampler_set(const char *options);
int sampler_dump(const char *path); /* Writes out the ring. Sampling goes on. */
int sampler_stop(void);

/* Tags. A scope is left on the thread that entered it, innermost first; a virtual thread must leave
 * it before it returns to Java. Scopes nest with those of Java. */

typedef struct sampler_tag sampler_tag;

/* Opaque; pass it to sampler_leave. */
typedef struct sampler_scope {
    uint64_t opaque[6];
} sampler_scope;

/* Finds or makes a tag. The name is 1 to 128 characters of UTF-8, with no control character. There
 * can be 1,024; all later names give one tag, "(other tags)". */
const sampler_tag *sampler_tag_of(const char *name);

/* Enter a scope on the calling thread. sampler_enter sets the tag and keeps the span; a NULL tag
 * changes nothing. sampler_enter_span sets the span and keeps the tag. */
sampler_scope sampler_enter(const sampler_tag *tag);
sampler_scope sampler_enter_span(uint64_t trace_high, uint64_t trace_low, uint64_t span_id);

/* A thread's tag and span. sampler_carry returns those of the calling thread, whether Java or C
 * set them, and sampler_enter_context enters them on another thread. */
typedef struct sampler_context {
    const sampler_tag *tag; /* Or NULL. */
    uint64_t trace_high, trace_low, span_id;
} sampler_context;

sampler_context sampler_carry(void);
sampler_scope sampler_enter_context(const sampler_context *context);

/* Restores the outer tag and span. */
void sampler_leave(const sampler_scope *scope);

/* Counters and other values. A name has up to 128 letters, digits, '_' and '-', in parts joined by
 * dots. It must not begin with "java.", "sun.", "com.sun." or "sampler.". There can be 1,024, and
 * they last as long as the process. A text is cut to 255 bytes. */

typedef enum sampler_unit {
    SAMPLER_UNIT_NONE = 1,
    SAMPLER_UNIT_BYTES = 2,
    SAMPLER_UNIT_TICKS = 3, /* Nanoseconds. */
    SAMPLER_UNIT_EVENTS = 4,
    SAMPLER_UNIT_HERTZ = 6
} sampler_unit;

typedef struct sampler_counter sampler_counter;
typedef struct sampler_variable sampler_variable;
typedef struct sampler_gauge sampler_gauge;

/* Finds or makes a counter. The agent adds a Java counter with the same name and unit to it. */
sampler_counter *sampler_counter_of(const char *name, sampler_unit unit);

/* Adds to the calling thread's own part of the counter. Only a thread's first call takes a lock.
 * A NULL counter is ignored. */
void sampler_counter_add(sampler_counter *counter, uint64_t amount);

/* Returns the total that C code has added, including on threads that have ended. What was added
 * on the JIT compiler's threads is left out, unless the option compiler-counters is on. */
uint64_t sampler_counter_sum(const sampler_counter *counter);

/* Finds or makes a variable. Its first value decides whether it holds numbers or text. */
sampler_variable *sampler_variable_of(const char *name, sampler_unit unit);
int sampler_variable_set(sampler_variable *variable, int64_t value);
int sampler_variable_set_text(sampler_variable *variable, const char *text);

int sampler_constant(const char *name, sampler_unit unit, int64_t value);
int sampler_constant_text(const char *name, const char *text);

/* Makes a gauge, which the agent reads once in each `counters` period, on a thread of the
 * agent's. A gauge that hangs, or whose address cannot be read, has no new value; nothing else
 * is held up. */
sampler_gauge *sampler_gauge_of(const char *name, sampler_unit unit, int64_t (*read)(void *data),
                                void *data);
sampler_gauge *sampler_gauge_at(const char *name, sampler_unit unit,
                                const volatile int64_t *address);

/* Call this before the gauge's function, data or address becomes invalid. It waits for a read
 * that is under way. Another gauge with the same unit can then have the name. */
void sampler_gauge_close(sampler_gauge *gauge);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
