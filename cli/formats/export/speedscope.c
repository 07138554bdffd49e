/* speedscope's JSON, with one sampled profile. The arrays of numbers are printed directly, because
 * json-c would need a hundred bytes for each frame. */
#include "cli/base/json.h"
#include "cli/base/progress.h"
#include "cli/formats/export/catalog.h"
#include <inttypes.h>

static bool write_json(FILE *out, json_object *value) {
    const char *text = json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE);
    if (text)
        fputs(text, out);
    json_object_put(value);
    return text != NULL;
}

static void write_samples(FILE *out, struct catalog *catalog) {
    const struct folded_lines *lines = catalog->lines;
    struct rounding rounding = {0};
    const char *joint = "";
    for (size_t i = 0; i < lines->count; i++) {
        progress_step(i, lines->count);
        if (!folded_round(lines, &rounding, lines->all[i].weight))
            continue;
        size_t depth;
        const uint32_t *stack = catalog_stack(catalog, &lines->all[i], &depth);
        fprintf(out, "%s[", joint);
        while (depth-- > 0)
            fprintf(out, depth ? "%" PRIu32 "," : "%" PRIu32, stack[depth] - 1);
        fputc(']', out);
        joint = ",\n";
    }
}

static void write_weights(FILE *out, const struct folded_lines *lines) {
    struct rounding rounding = {0};
    for (size_t i = 0; i < lines->count; i++) {
        uint64_t weight = folded_round(lines, &rounding, lines->all[i].weight);
        if (weight)
            fprintf(out, "%s%" PRIu64, rounding.written > weight ? "," : "", weight);
    }
}

static json_object *frames_of(const struct catalog *catalog) {
    size_t count;
    const struct location *locations = keyed_rows(&catalog->locations, &count);
    const struct function *functions = keyed_rows(&catalog->functions, NULL);
    json_object *frames = json_object_new_array();
    for (size_t i = 0; i < count; i++) {
        json_object *frame = json_put_object(frames, NULL);
        uint32_t file = functions[locations[i].function - 1].file;
        json_put_text(frame, "name", intern_get(&catalog->strings, locations[i].label, NULL));
        if (file)
            json_put_text(frame, "file", intern_get(&catalog->strings, file, NULL));
        if (locations[i].line)
            json_put_number(frame, "line", locations[i].line);
    }
    return frames;
}

bool speedscope_write(FILE *out, const struct report *report, struct error *err) {
    static const char *const units[] = {
        [UNIT_NS] = "nanoseconds", [UNIT_BYTES] = "bytes", [UNIT_SAMPLES] = "none"};
    const struct folded_lines *lines = report->lines;
    struct catalog catalog;
    catalog_begin(&catalog, lines);
    fprintf(
        out,
        "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\",\n"
        "\"exporter\":\"sampler@" SAMPLER_VERSION "\",\n"
        "\"profiles\":[{\"type\":\"sampled\",\"name\":\"%s, not in time order\",\"unit\":\"%s\","
        "\"startValue\":0,\"endValue\":%" PRIu64 ",\n\"samples\":[",
        lines->profile->selection.view->title, units[lines->unit],
        folded_in_unit(lines, lines->total));
    write_samples(out, &catalog);
    fputs("],\n\"weights\":[", out);
    write_weights(out, lines);
    fputs("]}],\n\"shared\":{\"frames\":", out);
    bool fits = !catalog_failed(&catalog) && write_json(out, frames_of(&catalog));
    fputs("}}\n", out);
    catalog_free(&catalog);
    return fits || error_out_of_memory(err);
}
