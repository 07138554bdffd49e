/* Rewrites a class file so that chosen methods report their entries and backward branches, or
 * their durations.
 * docs/bytecode.md shows the code that is added.
 *
 * Any thread, never a signal handler: it allocates. It keeps no state between calls, and takes any
 * bytes, but it is no verifier: a class that the JVM would reject may be rewritten all the same. */
#pragma once
#include "common/buffer.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Modified UTF-8, inside the class file: no NUL ends it, and its encoding is not checked. */
struct utf8 {
    const char *bytes;
    size_t length;
};

struct method_view {
    struct utf8 name, descriptor;
    uint16_t access;
    bool intrinsic_candidate; /* Bears @IntrinsicCandidate or @HotSpotIntrinsicCandidate. */
    bool calls_helper;        /* The method has been rewritten for this purpose before. */
};

enum refusal {
    REFUSAL_NATIVE,
    /* The method would exceed a limit of the format, such as 65,535 bytes. */
    REFUSAL_TOO_LARGE,
    REFUSAL_POOL_FULL,       /* The constant pool has no room for the new constants. */
    REFUSAL_MALFORMED,       /* The Code attribute is missing or malformed. */
    REFUSAL_HUGE,            /* It would grow past 8,000 bytes, which HotSpot does not compile. */
    REFUSAL_EMPTY_FINALIZER, /* With code in it, HotSpot would finalize every instance. */
};

/* A method can be rewritten for both, if it is counted first. */
enum purpose { PURPOSE_COUNT, PURPOSE_TIME, PURPOSES };

/* Static methods of the helper's class. A method that is timed calls `long begin(int number)` on
 * entry. It passes the result to `void end(long start, int number)` before it returns, or to
 * `fail`, of the same type, before an exception leaves it. */
#define REWRITE_BEGIN "begin"
#define REWRITE_END "end"
#define REWRITE_FAIL "fail"

/* A counted method calls helper(2 * number) on each entry, and helper(2 * number + 1) for each
 * backward branch taken. The callbacks run on the calling thread, in the order of the methods. */
struct rewrite_plan {
    /* The helper: a static method of type (I)V, such as "java/lang/SamplerCalls" and "count". In
     * modified UTF-8. */
    const char *helper_class, *helper_method;
    /* Called once for each method that is not abstract, native ones too. Returns the method's
     * number (0 to 2^24), or -1 to leave it alone. *method is valid during the call, and its texts
     * for as long as the class file's bytes. */
    int32_t (*choose)(void *context, const struct method_view *method);
    /* Called if the method that was just chosen cannot be rewritten. */
    void (*refuse)(void *context, int32_t number, enum refusal why);
    void *context;
    enum purpose purpose;
};

enum rewritten {
    REWRITTEN,
    REWRITE_UNCHANGED,  /* No method was chosen, or each was refused. */
    REWRITE_UNREADABLE, /* Not a class file of Java 1.1 to 27. Found before any callback. */
    REWRITE_NO_MEMORY,  /* No method is rewritten; `refuse` is not called for those chosen. */
};

/* The Java version of a class file that is too new to be read, and otherwise 0. */
int rewrite_newer_java(const uint8_t *bytes, size_t size);

/* Replaces the contents of *out with the new class file, or with nothing unless the result is
 * REWRITTEN. The caller frees *out either way. No method or field is added, and each constant
 * keeps its index. */
enum rewritten rewrite_class(const uint8_t *bytes, size_t size, const struct rewrite_plan *plan,
                             struct buffer *out);

/* Finds the name of the class, such as "java/util/HashMap", without allocating. Returns false if
 * the file is unreadable as far as that name; what follows it is not checked. */
bool rewrite_class_name(const uint8_t *bytes, size_t size, struct utf8 *name);
