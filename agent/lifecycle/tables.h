/* Divides the `memory` option among a recording's tables, and sets them up. */
#pragma once
#include "agent/capture/capture.h"
#include "agent/sampling/sampling.h"
#include "common/options.h"

/* Fills in the queue and the walkers of *capture, which is all zeros. *sampling gets a new object,
 * which the caller destroys. *rest gets the bytes that are left for the writer. After a failure
 * too, tables_free must follow. */
bool tables_allocate(const struct options *options, struct capture *capture,
                     struct sampling **sampling, size_t *rest, struct error *err);

/* Once nothing uses them. Also drops what has been learnt about code and libraries. */
void tables_free(struct capture *capture);
