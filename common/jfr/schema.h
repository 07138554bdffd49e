/* The names and numbers of a recording, shared by the agent that writes it and the tool that
 * reads it. docs/format.md explains them. Readers go by names; numbers may change. */
#pragma once
#include "common/jfr/event_types.h"

enum { FORMAT_VERSION = 2, CHUNK_HEADER_SIZE = 68 };

#define JFR_EVENT_AS_ID(id, ...) id,

/* Type ids. JFR itself fixes the first two. */
enum jfr_type {
    JFR_METADATA = 0,
    JFR_CHECKPOINT = 1,
    JFR_PADDING = 2, /* Not in the metadata, so readers skip it. */

    JFR_BOOLEAN = 4,
    JFR_BYTE,
    JFR_INT,
    JFR_LONG,
    JFR_STRING,
    JFR_CLASS,
    JFR_THREAD,
    JFR_THREAD_GROUP,
    JFR_CLASS_LOADER,
    JFR_PACKAGE,
    JFR_SYMBOL,
    JFR_METHOD,
    JFR_FRAME_TYPE,
    JFR_STACK_FRAME,
    JFR_STACK_TRACE,
    JFR_THREAD_STATE,
    JFR_VM_TAG,
    JFR_CONTEXT,
    JFR_SERIES,
    JFR_BUCKET,

    JFR_LABEL = 40,
    JFR_DESCRIPTION,
    JFR_CATEGORY,
    JFR_CONTENT_TYPE,
    JFR_TIMESTAMP,
    JFR_TIMESPAN,
    JFR_DATA_AMOUNT,

    /* 76 stays unused: async-profiler's reader takes it for the L of a chunk's "FLR". */
    JFR_BEFORE_EVENTS = 100,
    JFR_EVENT_TYPES(JFR_EVENT_AS_ID) JFR_AFTER_EVENTS
};

/* The keys and their order are those that async-profiler's reader expects. */
#define FRAME_TYPES(X)                  \
    X(FRAME_INTERPRETED, "Interpreted") \
    X(FRAME_COMPILED, "JIT compiled")   \
    X(FRAME_INLINED, "Inlined")         \
    X(FRAME_NATIVE, "Native")           \
    X(FRAME_CPP, "C++")                 \
    X(FRAME_KERNEL, "Kernel")           \
    X(FRAME_C1_COMPILED, "C1 compiled")

/* async-profiler's --cpu keeps only the state named STATE_DEFAULT. */
#define THREAD_STATES(X)                               \
    X(STATE_RUNNING, "STATE_DEFAULT")                  \
    X(STATE_IN_NATIVE, "STATE_BLOCKED_IN_NATIVE")      \
    X(STATE_PARKED, "STATE_PARKED")                    \
    X(STATE_SLEEPING, "STATE_SLEEPING")                \
    X(STATE_OBJECT_WAIT, "STATE_IN_OBJECT_WAIT")       \
    X(STATE_MONITOR, "STATE_BLOCKED_ON_MONITOR_ENTER") \
    X(STATE_OTHER, "STATE_BLOCKED_OTHERWISE")          \
    X(STATE_WAITING_FOR_CPU, "STATE_WAITING_FOR_CPU")  \
    X(STATE_PARKED_FOR_IO, "STATE_PARKED_FOR_IO")      \
    X(STATE_WAITING_FOR_CARRIER, "STATE_WAITING_FOR_CARRIER")

#define VM_TAGS(X)                   \
    X(VM_INTERPRETER, "interpreter") \
    X(VM_C1, "c1")                   \
    X(VM_C2, "c2")                   \
    X(VM_STUB, "stub")               \
    X(VM_NATIVE, "native")           \
    X(VM_RUNTIME, "runtime")         \
    X(VM_GC, "gc")                   \
    X(VM_JIT, "jit")                 \
    X(VM_CLASSLOAD, "classload")     \
    X(VM_AGENT, "agent")

/* The classes of frames that are neither Java methods nor functions of a library. */
#define STUB_CLASS "jvm.stub"
#define MARKER_CLASS "sampler.marker"

/* Stand for a sample's system call: the process is not dumpable; the thread was in none; it is a
 * virtual thread that has left the call to the JDK's poller. */
#define SYSTEM_CALL_HIDDEN "(hidden)"
#define SYSTEM_CALL_NONE "(page fault)"
#define SYSTEM_CALL_UNMOUNTED "(unmounted)"

/* Ends the name of the marker "[pkg.Class.method or inlined]". */
#define OR_INLINED_SUFFIX " or inlined]"

/* The markers after the frame that keeps a blocked virtual thread on its carrier. */
#define PINNED_BY_MONITOR "[pinned: synchronized]"
#define PINNED_BY_NATIVE "[pinned: native frame]"
#define PINNED_BY_CLASS "[pinned: class initialisation]"
#define PINNED "[pinned]"

/* The fields of sampler.Health. COUNT and NANOS hold the growth since the previous event, and
 * BYTES a level. Readers group the fields by their prefixes. */
#define HEALTH_FIELDS(X)                                                                          \
    X(samples, COUNT, "Samples taken")                                                            \
    X(walkedDirectly, COUNT, "AsyncGetCallTrace named the frames from where the thread stood")    \
    X(walkedSteppedOut, COUNT, "AsyncGetCallTrace named them after a step out of a stub or leaf") \
    X(walkedFromCache, COUNT, "Every Java frame had been named before")                           \
    X(walkedDecoded, COUNT, "Decoded from the JVM's structures")                                  \
    X(walkedFromOutside, COUNT, "Decoded while the thread was blocked")                           \
    X(walkedNative, COUNT, "No Java frame: libunwind alone")                                      \
    X(truncated, COUNT, "Deeper than the depth option")                                           \
    X(incompleteJava, COUNT, "A Java frame's caller was not found")                               \
    X(incompleteStub, COUNT, "A stub's caller was not found")                                     \
    X(incompleteNative, COUNT, "A native frame's caller was not found")                           \
    X(incompleteDeopt, COUNT, "The JVM was rebuilding frames")                                    \
    X(incompleteVirtual, COUNT, "A virtual thread's frames in the heap could not be read")        \
    X(incompleteUnseen, COUNT, "CPU time of a thread that could not be interrupted yet")          \
    X(incompleteMemory, COUNT, "Cut short to stay within the memory option")                      \
    X(nativeGaps, COUNT, "Reached the root, but lacks some native frames")                        \
    X(events, COUNT, "Allocations, waits for locks and other events recorded")                    \
    X(droppedQueueFull, COUNT, "The writer fell behind")                                          \
    X(droppedBusy, COUNT, "Too many threads were being sampled at once")                          \
    X(droppedWrite, COUNT, "The file could not be written")                                       \
    X(droppedSlowReader, COUNT, "The reader of this stream fell behind")                          \
    X(droppedMemory, COUNT, "Out of memory")                                                      \
    X(thinned, COUNT, "Left out as they took too long; others hold their weight")                 \
    X(threadsSkipped, COUNT, "Threads that were left out while they were idle")                   \
    X(looks, COUNT, "Polls for blocked threads")                                                  \
    X(looksLate, COUNT, "Polls that were put off to keep their cost down")                        \
    X(unmountedLooks, COUNT, "Polls for virtual threads without a carrier")                       \
    X(subsetLooks, COUNT, "Those that took a subset of the threads, with weights")                \
    X(untrackedLooks, COUNT, "Those for which the JDK did not list all threads")                  \
    X(blockedTime, NANOS, "Time off the CPU that the samples stand for")                          \
    X(sampledTime, NANOS, "CPU time that the samples stand for")                                  \
    X(unevenTime, NANOS, "CPU time in samples that are marked as uneven")                         \
    X(processTime, NANOS, "CPU time of the whole process")                                        \
    X(handlerTime, NANOS, "CPU time in the signal handler")                                       \
    X(probeTime, NANOS, "CPU time for recording allocations, locks and scopes")                   \
    X(throttleTime, NANOS, "CPU time for deciding to leave such events out")                      \
    X(agentTime, NANOS, "CPU time of the agent's own threads")                                    \
    X(memory, BYTES, "Memory in the agent's tables and buffers")

#define SCHEMA_AS_ENUM(constant, name) constant,
#define SCHEMA_AS_NAME(constant, name) name,
#define SCHEMA_AS_HEALTH(field, unit, description) HEALTH_##field,

enum frame_type { FRAME_TYPES(SCHEMA_AS_ENUM) FRAME_TYPE_COUNT };
enum thread_state { THREAD_STATES(SCHEMA_AS_ENUM) THREAD_STATE_COUNT };
enum vm_tag { VM_TAGS(SCHEMA_AS_ENUM) VM_TAG_COUNT };
enum health_field { HEALTH_FIELDS(SCHEMA_AS_HEALTH) HEALTH_FIELD_COUNT };
