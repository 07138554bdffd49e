/* A self-contained page: the viewer's files, and the data in base64. No name from a recording is
 * ever part of the markup. */
#include "cli/base/gzip.h"
#include "cli/base/temporary.h"
#include "cli/formats/diagnosis.h"
#include "cli/formats/html/embedded.h"
#include "cli/formats/html/payload.h"
#include "cli/profile/sample.h"
#include <inttypes.h>
#include <resolv.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 3 << 14, MAX_SAMPLES = 20000000 };

static const char SLOT[] = "<!-- The tool puts the style, the data and the modules here. -->";

static void write_base64(FILE *out, const uint8_t *bytes, size_t size) {
    char text[BLOCK_BYTES / 3 * 4 + 1];
    for (size_t done = 0; done < size; done += BLOCK_BYTES) {
        size_t part = size - done < BLOCK_BYTES ? size - done : BLOCK_BYTES;
        fwrite(text, 1, (size_t)b64_ntop(bytes + done, part, text, sizeof text), out);
    }
}

static bool has_ending(const struct embedded *file, const char *ending) {
    return strcmp(strrchr(file->name, '.'), ending) == 0;
}

/* An import map lets the modules import one another as they do on disk. */
static void write_viewer(FILE *out) {
    for (const struct embedded *file = embedded_files; file->name; file++)
        if (has_ending(file, ".css"))
            fprintf(out, "<style>\n%s</style>\n", file->bytes);
    const char *joint = "<script type=\"importmap\">{\"imports\": {\n";
    for (const struct embedded *file = embedded_files; file->name; file++) {
        if (!has_ending(file, ".js"))
            continue;
        fprintf(out, "%s\"viewer/%s\": \"data:text/javascript;base64,", joint, file->name);
        write_base64(out, file->bytes, file->size);
        joint = "\",\n";
    }
    fputs("\"}}</script>\n", out);
}

static bool write_description(struct payload *payload, FILE *out) {
    json_object *description = payload_describe(payload);
    if (!description)
        return false;
    const char *text = json_object_to_json_string_ext(description, JSON_C_TO_STRING_PLAIN);
    struct gzip gzip;
    gzip_open(&gzip, out);
    buffer_append_text(&gzip.pending, text ? text : "");
    json_object_put(description);
    return gzip_close(&gzip) && text;
}

static bool write_part(FILE *out, const char *id, struct payload *payload,
                       bool (*write)(struct payload *, FILE *), struct error *err) {
    FILE *packed = temporary_stream();
    if (!packed)
        return temporary_error(err);
    bool done = write(payload, packed) || error_out_of_memory(err);
    done = done && ((fflush(packed) == 0 && !ferror(packed)) || temporary_error(err));
    rewind(packed);
    fprintf(out, "<script type=\"text/plain\" id=\"%s\">", id);
    uint8_t block[BLOCK_BYTES];
    while (done && !feof(packed) && !ferror(packed))
        write_base64(out, block, fread(block, 1, sizeof block, packed));
    fputs("</script>\n", out);
    done = done && (!ferror(packed) || temporary_error(err));
    fclose(packed);
    return done;
}

/* Chooses how each activity is weighed. --unit applies only to the views that it suits. */
static bool choose_measures(struct payload *payload, struct error *err) {
    enum unit unit = payload->report->layout->unit;
    for (int activity = 0; activity < ACTIVITY_COUNT; activity++) {
        const struct view *view = view_of_activity((enum activity)activity);
        bool suits = unit == UNIT_SAMPLES || unit == view->unit;
        if (!folded_measure(&payload->measures[activity], payload->profile, view,
                            suits ? unit : UNIT_DEFAULT, UNIT_NS, err))
            return false;
    }
    return true;
}

static bool prepare_timeline(struct payload *payload, struct error *err) {
    FILE *timeline = payload->profile->timeline;
    if (!timeline)
        return true;
    if (fseeko(timeline, 0, SEEK_END) != 0)
        return temporary_error(err);
    payload->sample_count = (uint64_t)ftello(timeline) / sizeof(struct timeline_sample);
    if (!timeline_rewind(payload->profile))
        return temporary_error(err);
    return payload->sample_count <= MAX_SAMPLES ||
           error_set(err,
                     "%" PRIu64 " samples are over the limit of %d for a page; choose fewer with "
                     "--from, --to or --thread",
                     payload->sample_count, MAX_SAMPLES);
}

static bool write_page(FILE *out, struct payload *payload, struct error *err) {
    const struct embedded *file = embedded_files;
    while (!has_ending(file, ".html"))
        file++;
    const char *page = (const char *)file->bytes, *slot = strstr(page, SLOT);
    fwrite(page, 1, (size_t)(slot - page), out);
    write_viewer(out);
    if (!write_part(out, "numbers", payload, payload_write_numbers, err) ||
        !write_part(out, "description", payload, write_description, err))
        return false;
    fputs(slot + strlen(SLOT), out);
    return true;
}

bool html_write(FILE *out, const struct report *report, struct error *err) {
    const struct profile *profile = report->lines->profile;
    struct analysis own = {0}; /* For a diff, which has no diagnosis. */
    struct payload payload = {.report = report,
                              .profile = profile,
                              .analysis = report->diagnosis ? &report->diagnosis->analysis : &own,
                              .uses_frame = calloc(profile->frames.keys.count + (size_t)1, 1),
                              .uses_thread = calloc(profile->threads.keys.count + (size_t)1, 1),
                              .extent = profile_recorded(profile)};
    bool fits = payload.uses_frame && payload.uses_thread && payload_index_scopes(&payload) &&
                (report->diagnosis || analysis_build(&own, profile, report->application));
    bool done = (fits || error_out_of_memory(err)) && choose_measures(&payload, err) &&
                prepare_timeline(&payload, err) && write_page(out, &payload, err);
    analysis_free(&own);
    free(payload.uses_frame);
    free(payload.uses_thread);
    map_free(&payload.traces);
    return done;
}
