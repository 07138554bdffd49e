/* Adds the events of a scanned chunk to a profile. */
#pragma once
#include "cli/jfr/copy/copy.h"
#include "cli/jfr/datadog.h"

/* What is carried from chunk to chunk of one file. Starts as all zeros. */
struct file_reading {
    struct recording_info recording;
    struct datadog_survey survey;
    struct keyed_table unread; /* The types of all events but the samples. The caller frees it. */
    bool is_understood;        /* It has samples that the tool reads, or the agent wrote it. */
};

/* Fills in *selected, and notes impossible values in chunk->damage. Returns false when out of
 * memory. */
bool events_read(struct chunk *chunk, struct file_reading *file, struct profile *profile,
                 struct chunk_selection *selected);
