/* Encodes samples as JFR events, with their threads and stacks in the pools. The writer only. */
#pragma once
#include "agent/model/sample.h"
#include "agent/record/frame_names.h"
#include "common/options.h"

struct samples {
    const struct options *options;
    struct frame_names names;
    int64_t origin;        /* The time of tick 0. */
    unsigned chunk, flush; /* Numbers that change with each, and are never 0. */
    uint8_t *tids_used;    /* SAMPLES_TID_BYTES of zeros. */
    struct buffer scratch;
};

/* One bit for each of the 2^22 thread ids that Linux can give out. */
enum { SAMPLES_TID_BYTES = (1 << 22) / 8 };

/* Whether the name of the sample's thread is due to be read again. If so, sets its wants_name. */
bool samples_want_name(const struct samples *samples, const struct sample *sample);

/* Returns the weight that was recorded: 0 if the `thread` option leaves the sample out, or if it
 * has to wait for a stack, or is of a kind that has no weight. */
int64_t samples_encode(struct samples *samples, const struct sample *sample, struct buffer *events);

/* A census of the live objects. It starts with an event of no weight, so that an empty one shows.
 */
void samples_encode_live(struct samples *samples, struct buffer *events);
