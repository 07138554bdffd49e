/* Saves the chunks that an agent sends, for `record`, `dump` and `stream`. */
#pragma once
#include "cli/client/subscription.h"
#include "cli/formats/convert.h"

/* Starts as all zeros, but for the first group of fields. */
struct download {
    int out;          /* Where the chunks go. download_run_to_result sets it itself. */
    int64_t duration; /* For the progress bar, in nanoseconds; 0 if unknown. */
    bool shows_progress, is_quiet;
    int64_t cache_limit; /* As for cache_keep; 0 to keep no copy. */

    struct chunk_stream stream;
    struct conversion conversion;
    off_t size;      /* The bytes of the chunks that were written completely. */
    uint64_t span;   /* The time that those chunks cover, in nanoseconds. */
    int write_error; /* An errno, or 0. */
};

/* As subscription_run, for `work` that ends with download_write_result. It first checks the output
 * that `options` name, and makes `out` a temporary file, so that a recording of any length takes
 * the same memory. */
enum exit_status download_run_to_result(struct download *download,
                                        const struct convert_options *options, const char *jvm,
                                        target_work *work, void *context, struct error *err);

/* Writes chunks to `out` until the stream ends or a write fails, then shuts the socket down. */
void download_chunks(struct download *download, struct target *target);

/* Words for a message about a stream that ended sooner than expected. */
const char *download_end_reason(const struct download *download, struct target *target);

/* Converts the saved chunks to the output, with a warning if the recording `is_short`. A copy
 * goes to the cache, unless the output is the whole recording. If the conversion fails, the chunks
 * are kept in any case, and the error names the file. */
bool download_write_result(struct download *download, struct target *target, bool is_short,
                           struct error *err);
