/* Shorthands for json-c. */
#pragma once
#include "common/error.h"
#include <json-c/json.h>
#include <stdio.h>

/* Prints the value, and frees it. */
bool json_print(FILE *out, json_object *value, struct error *err);

static inline void json_put_text(json_object *object, const char *key, const char *text) {
    json_object_object_add(object, key, json_object_new_string(text));
}

static inline void json_put_number(json_object *object, const char *key, int64_t number) {
    json_object_object_add(object, key, json_object_new_int64(number));
}

static inline void json_put_unsigned(json_object *object, const char *key, uint64_t number) {
    json_object_object_add(object, key, json_object_new_uint64(number));
}

static inline void json_put_flag(json_object *object, const char *key, bool flag) {
    json_object_object_add(object, key, json_object_new_boolean(flag));
}

/* These return the new member. A NULL key appends it to an array. */
json_object *json_put_object(json_object *parent, const char *key);
json_object *json_put_array(json_object *parent, const char *key);

/* Writes the number with that many decimals. */
void json_put_real(json_object *object, const char *key, double number, int decimals);
