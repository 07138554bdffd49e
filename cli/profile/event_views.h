/* The views of events other than samples of time. To add one, add a row here, and a row for each
 * JFR event that feeds it in jfr/event_kinds.c. Flags, help, warnings, every format, `top` and
 * `push` all follow from these rows, and event_kinds_test checks that a row is complete. */
#pragma once

/* X(ID, STATE, fields...)
 *   ID      The row defines VIEW_<ID>, and ACTIVITY_<ID> for event_kinds.c to refer to.
 *   STATE   RUNNING or BLOCKED: the value of --state that keeps these events.
 *   fields  Those of struct view in view.h, except `activities`. */
/* clang-format off */
#define EVENT_VIEWS(X)                                                                     \
    X(ALLOC, RUNNING, .name = "alloc", .help = "Allocations, with the class as the leaf",  \
      .title = "Allocated", .unit = UNIT_BYTES, .noun = "sample", .option = "alloc=512k",  \
      .setting = "allocInterval",                                                          \
      .pprof_weight = "alloc_space", .pyroscope_period = {"space", "bytes"})               \
    X(LIVE, RUNNING, .name = "live", .help = "Allocations that were still reachable",      \
      .title = "Reachable", .unit = UNIT_BYTES, .noun = "sample",                          \
      .option = "alloc=512k,live", .setting = "live",                                      \
      .advice = "an object counts once it has survived a collection",                      \
      .pprof_weight = "inuse_space")                                                       \
    X(LOCK, BLOCKED, .name = "lock",                                                       \
      .help = "Waits for a contended lock, with its class as the leaf",                    \
      .title = "Lock time", .unit = UNIT_NS, .noun = "wait", .option = "lock=1ms",         \
      .setting = "lockThreshold", .pprof_weight = "delay", .pprof_count = "contentions",   \
      .pyroscope_period = {"contentions", "count"})                                       \
    X(BLAME, BLOCKED, .name = "blame",                                                     \
      .help = "The time waited for locks, in the stacks of their owners",                  \
      .title = "Blamed time", .unit = UNIT_NS, .noun = "sample", .option = "lock=1ms",     \
      .setting = "lockThreshold", .pprof_weight = "blame")                                 \
    X(LATE, RUNNING, .name = "safepoint", .help = "What a safepoint had to wait for",      \
      .title = "Late", .unit = UNIT_NS, .noun = "sample", .option = "pauses",              \
      .setting = "pauses", .pprof_weight = "safepoint_delay", .is_incidental = true)       \
    X(STALL, BLOCKED, .name = "stall", .help = "Allocation stalls of ZGC and Shenandoah",  \
      .title = "Stalled", .unit = UNIT_NS, .noun = "stall", .option = "pauses",            \
      .advice = "only ZGC and Shenandoah stall allocations",                               \
      .setting = "pauses", .pprof_weight = "allocation_stall", .is_incidental = true)      \
    X(CLINIT, BLOCKED, .name = "clinit",                                                   \
      .help = "Waits for a class to be initialised, with it as the leaf",                  \
      .title = "Class init", .unit = UNIT_NS, .noun = "wait", .option = "pauses",          \
      .setting = "pauses", .pprof_weight = "class_init_wait", .is_incidental = true)       \
    X(DEOPT, RUNNING, .name = "deopt",                                                     \
      .help = "Deoptimisations, with the reason as the leaf", .title = "Deopts",           \
      .unit = UNIT_SAMPLES, .noun = "deoptimisation", .option = "pauses",                  \
      .setting = "pauses", .pprof_count = "deoptimizations", .is_incidental = true)
/* clang-format on */
