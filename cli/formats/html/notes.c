/* The part of a page's JSON that says how far to trust it: warnings, settings and health. */
#include "cli/formats/html/payload.h"
#include "cli/formats/text/health.h"
#include "cli/formats/text/positions.h"
#include "cli/formats/text/totals.h"
#include "cli/formats/warnings.h"
#include <stdlib.h>

/* Collects printed text, to store it as a member of a JSON object. */
struct capture {
    FILE *stream;
    char *text;
    size_t size;
};

static FILE *capture_begin(struct capture *capture) {
    *capture = (struct capture){0};
    capture->stream = open_memstream(&capture->text, &capture->size);
    return capture->stream;
}

static void capture_end(struct capture *capture, json_object *object, const char *key) {
    json_put_text(object, key,
                  capture->stream && fclose(capture->stream) == 0 ? capture->text : "");
    free(capture->text);
}

static void print_lacking_side(FILE *out, const struct payload *payload, const struct view *view) {
    const struct comparison *comparison = payload->report->comparison;
    for (int side = 0; comparison && side < SIDE_COUNT; side++) {
        bool has_any = false;
        for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
            has_any |= view->activities & 1U << activity &&
                       payload->profile->parts[side][activity].samples;
        if (!has_any)
            fprintf(out,
                    "%s has no samples in the %s view, so all shows as %s; check that it recorded "
                    "this view\n",
                    comparison->names[side], view->name, side == SIDE_BEFORE ? "new" : "gone");
    }
}

void payload_put_view_notes(json_object *object, const struct payload *payload,
                            const struct view *view) {
    struct capture notes;
    if (capture_begin(&notes)) {
        print_lacking_side(notes.stream, payload, view);
        warnings_print_view(notes.stream, payload->profile, view);
    }
    capture_end(&notes, object, "notes");
}

static void put_overview(json_object *overview, const struct profile *profile) {
    struct capture text;
    if (capture_begin(&text))
        totals_write_settings(text.stream, profile);
    capture_end(&text, overview, "settings");
    if (capture_begin(&text))
        health_write(text.stream, profile);
    capture_end(&text, overview, "healthText");
    size_t count;
    const struct health *fields = profile_health(profile, &count);
    json_object *health = json_put_object(overview, "health");
    for (size_t i = 0; i < count; i++)
        json_put_number(health, profile_name(profile, fields[i].name), (int64_t)fields[i].value);
}

void payload_put_notes(json_object *all, const struct payload *payload) {
    const struct profile *profile = payload->profile;
    const struct comparison *comparison = payload->report->comparison;
    struct capture text;
    if (capture_begin(&text)) {
        warnings_print_files(text.stream, profile);
        positions_write_note(text.stream, profile, false);
        totals_write_missed_ticks(text.stream, profile, false);
    }
    capture_end(&text, all, "notes");
    char *selected = selection_format(&profile->selection);
    json_put_text(all, "selected", selected ? selected : "");
    free(selected);
    json_object *overviews = json_put_array(all, "overviews");
    if (comparison)
        put_overview(json_put_object(overviews, NULL), &comparison->overviews[SIDE_BEFORE]);
    put_overview(json_put_object(overviews, NULL),
                 comparison ? &comparison->overviews[SIDE_AFTER] : profile);
}
