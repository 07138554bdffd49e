/* Empties the sample queue into the chunks of a file. For one thread at a time. */
#pragma once
#include "agent/capture/capture.h"
#include "common/options.h"

struct writer;

/* On a Java thread, once the timers are chosen. Opens the file and writes its first chunk. The
 * writer keeps its tables and buffers within `budget` bytes. Returns NULL on failure. */
struct writer *writer_open(const struct options *options, struct capture *capture, size_t budget,
                           struct error *err);

/* The path, or NULL with file=off. */
const char *writer_path(const struct writer *writer);

/* Encodes the queued samples, and frees the entries of threads that have ended. `jni` is the
 * calling thread's, or NULL if it could not attach. */
void writer_drain(struct writer *writer, JNIEnv *jni);

/* Writes what has been encoded. A failure is counted, and said once. */
void writer_flush(struct writer *writer);

/* Returns how many samples are in the file. Accepts NULL. */
int64_t writer_close(struct writer *writer);
