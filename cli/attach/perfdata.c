#include "cli/attach/perfdata.h"

#include "cli/attach/process_fs.h"
#include "common/perfdata.h"
#include <string.h>

bool perfdata_read(const struct process *process, const struct mappings *mappings,
                   struct buffer *perfdata) {
    return *mappings->perfdata &&
           process_read_fd(process_fs_open(process, mappings->perfdata), perfdata);
}

const char *perfdata_text(const struct buffer *perfdata, const char *name) {
    struct perf_entry entry;
    for (struct perfdata data = perfdata_open(perfdata->data, perfdata->size);
         perfdata_next(&data, &entry);)
        if (strcmp(entry.name, name) == 0)
            return entry.text;
    return NULL;
}
