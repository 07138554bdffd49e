#include "cli/live/json.h"

#include <stdio.h>

bool json_print(json_object *value, struct error *err) {
    const char *text = json_object_to_json_string_ext(
        value, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE);
    if (text)
        puts(text);
    json_object_put(value);
    return text || error_set(err, "out of memory");
}
