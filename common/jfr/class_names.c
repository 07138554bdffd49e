#include "common/jfr/class_names.h"

#include "common/ascii.h"
#include <stdio.h>
#include <string.h>

bool jfr_is_stripped(const char *library, const char *function) {
    size_t size = strlen(library);
    return size && strncmp(function, library, size) == 0 &&
           strncmp(function + size, "+0x", strlen("+0x")) == 0;
}

void jfr_package_of(const char *class_name, char *out, size_t size) {
    const char *name = class_name + strspn(class_name, "[");
    name += name > class_name && *name == 'L';
    size_t length = 0;
    /* A slash before a digit starts the suffix of a hidden class. */
    for (size_t i = 0; name[i]; i++)
        if (name[i] == '/' && name[i + 1] && !ascii_is_digit(name[i + 1]))
            length = i;
    snprintf(out, size, "%.*s", (int)length, name);
}
