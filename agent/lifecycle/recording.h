/* A recording: the time from when a JVM gets its first consumer until it has none. It owns the
 * tables, the timers, the subscriptions and the writer thread, which does all its work and never
 * waits long for the JVM.
 *
 *   recording_start --> running --> ended --> recording_free
 *
 * It ends when its last subscription does, or by recording_end. The writer thread then frees all
 * but the object itself. Only one may exist that has not ended. The controller is its one owner,
 * and calls these functions one at a time. A call that fails has changed nothing.
 *
 * After a call that can switch a source in the JVM, the caller has jvm_switch_apply run. */
#pragma once
#include "agent/lifecycle/consumer.h"
#include "agent/lifecycle/writer_request.h"

struct recording;

/* Returns once samples are being taken, or NULL on failure. */
struct recording *recording_start(const struct consumer *consumer, struct error *err);

/* These return REQUEST_REFUSED if the recording has ended or is ending. */

enum writer_request_result recording_subscribe(struct recording *recording,
                                               const struct consumer *consumer, struct error *err);

/* The rest apply to the JVM's own subscription, or else to the only one. */

enum writer_request_result recording_get_options(struct recording *recording,
                                                 struct options *options, struct error *err);
enum writer_request_result recording_change(struct recording *recording, const struct options *next,
                                            struct error *err);

/* If that was the last subscription, *is_ending is set, and its outputs are whole only once
 * recording_end has returned. */
enum writer_request_result recording_unsubscribe(struct recording *recording, bool *is_ending,
                                                 struct error *err);

/* On success the socket gets the status, and then the ring as far back as `last`. It is in the
 * private descriptor table, and the caller still closes it. */
enum writer_request_result recording_dump(struct recording *recording, int socket, int64_t last,
                                          struct error *err);

/* Writes the ring to a file. Sets *has_ring if only that file can be at fault. */
enum writer_request_result recording_save(struct recording *recording, const char *path,
                                          bool *has_ring, struct error *err);

/* Ends it if need be, and waits up to `timeout` for the writer thread. The JVM call thread may
 * still be putting the JVM back as it was, which it leaves out if the JVM `is_exiting`. */
bool recording_end(struct recording *recording, bool is_exiting, int64_t timeout,
                   struct error *err);

/* After recording_end has succeeded. */
void recording_free(struct recording *recording);
