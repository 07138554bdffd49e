#include "cli/formats/text/carriers.h"

#include "cli/analysis/labels.h"
#include "cli/analysis/pinning.h"
#include "cli/base/json.h"
#include "cli/formats/diagnosis.h"
#include <stdlib.h>

static uint64_t time_without_carrier(const struct profile *profile) {
    size_t count;
    const struct row *rows = profile_rows(profile, &count);
    uint64_t nanos = 0;
    for (size_t i = 0; i < count; i++)
        if (rows[i].key.state == STATE_WAITING_FOR_CARRIER)
            nanos = saturating_add(nanos, rows[i].amount.weight);
    return nanos;
}

void carriers_write_row(const struct printer *printer) {
    const struct profile *profile = printer->report->diagnosis->analysis.profile;
    size_t count;
    struct pin *pins = printer->has_off_cpu ? pinning_rank(profile, NULL, &count) : NULL;
    uint64_t total = 0;
    for (size_t i = 0; pins && i < count; i++)
        total = saturating_add(total, pins[i].nanos);
    struct label others = label_format(". Ready threads lacked a carrier for %s",
                                       humanize_time(time_without_carrier(profile)).text);
    /* A filter may leave out the threads that were ready. */
    bool has_others = profile_has_waits(profile) && !selection_is_narrow(&profile->selection);
    if (total)
        printer_row(printer->out, "Pinned",
                    "blocked virtual threads held their carriers for %s, %s of it %s %s%s",
                    humanize_time(total).text, humanize_share(pins->nanos, total).text,
                    pin_reasons[pins->reason].phrase,
                    label_of_line(profile, pins->method, pins->line).text,
                    has_others ? others.text : "");
    free(pins);
}

bool carriers_put_pins(json_object *list, const struct printer *printer) {
    const struct profile *profile = printer->report->diagnosis->analysis.profile;
    size_t count;
    struct pin *pins = pinning_rank(profile, NULL, &count);
    if (!pins)
        return false;
    for (size_t i = 0; i < count; i++) {
        json_object *row = json_put_object(list, NULL);
        json_put_text(row, "method", profile_method_name(profile, pins[i].method));
        if (pins[i].line)
            json_put_number(row, "line", pins[i].line);
        json_put_text(row, "reason", pin_reasons[pins[i].reason].name);
        json_put_number(row, "nanos",
                        pins[i].nanos < INT64_MAX ? (int64_t)pins[i].nanos : INT64_MAX);
    }
    free(pins);
    return true;
}
