/* The result of a command with --json. */
#pragma once
#include "common/error.h"
#include <json-c/json.h>

/* Prints the value to standard output, and frees it. */
bool json_print(json_object *value, struct error *err);

static inline void json_put_text(json_object *object, const char *key, const char *text) {
    json_object_object_add(object, key, json_object_new_string(text));
}

static inline void json_put_number(json_object *object, const char *key, int64_t number) {
    json_object_object_add(object, key, json_object_new_int64(number));
}
