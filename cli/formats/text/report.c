/* The text report: the order of its sections. */
#include "cli/formats/text/breakdowns.h"
#include "cli/formats/text/call_counts.h"
#include "cli/formats/text/findings.h"
#include "cli/formats/text/health.h"
#include "cli/formats/text/latency_table.h"
#include "cli/formats/text/methods.h"
#include "cli/formats/text/pause_rows.h"
#include "cli/formats/text/site_tables.h"
#include "cli/formats/text/system.h"
#include "cli/formats/text/totals.h"

static bool write_sections(const struct printer *printer) {
    if (!findings_write(printer) || !latency_table_write(printer) || !site_tables_write(printer) ||
        !system_write_calls(printer))
        return false;
    totals_write(printer);
    if (!methods_write(printer) || !call_counts_write(printer) || !breakdowns_write(printer))
        return false;
    if (!pause_rows_write_tables(printer))
        return false;
    health_write_section(printer);
    return true;
}

bool text_write(FILE *out, const struct report *report, struct error *err) {
    struct busy_lines busy;
    bool done = busy_lines_build(&busy, report, err);
    const struct printer printer = printer_of_busy(out, report, &busy);
    done = done && (write_sections(&printer) || error_out_of_memory(err));
    busy_lines_free(&busy);
    return done;
}
