#include "cli/base/json.h"

bool json_print(FILE *out, json_object *value, struct error *err) {
    const char *text = json_object_to_json_string_ext(
        value, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE);
    if (text)
        fprintf(out, "%s\n", text);
    json_object_put(value);
    return text || error_set(err, "out of memory");
}

static json_object *put(json_object *parent, const char *key, json_object *member) {
    if (key)
        json_object_object_add(parent, key, member);
    else
        json_object_array_add(parent, member);
    return member;
}

json_object *json_put_object(json_object *parent, const char *key) {
    return put(parent, key, json_object_new_object());
}

json_object *json_put_array(json_object *parent, const char *key) {
    return put(parent, key, json_object_new_array());
}

void json_put_real(json_object *object, const char *key, double number, int decimals) {
    char text[400];
    snprintf(text, sizeof text, "%.*f", decimals, number);
    put(object, key, json_object_new_double_s(number, text));
}
