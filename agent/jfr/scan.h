/* Reads back JFR that the agent itself has encoded, so nothing is checked. */
#pragma once
#include "common/jfr/schema.h"
#include <stdint.h>

uint64_t scan_number(const uint8_t **at);

struct scanned_event {
    enum jfr_type type;
    const uint8_t *fields, *end;
};

struct scanned_event scan_event(const uint8_t *at);

typedef void scan_visitor(void *context, enum jfr_type type, uint64_t id);

/* Passes over the fields of an event or pool entry, and returns their end. Unless it is NULL,
 * `visit` gets each reference to a pool. */
const uint8_t *scan_value(enum jfr_type type, const uint8_t *at, scan_visitor *visit,
                          void *context);
