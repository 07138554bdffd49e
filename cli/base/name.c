#include "cli/base/name.h"

#include "cli/base/utf8.h"
#include "common/java_command.h"
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Returns the length of the character at `at`, or 0 if it is malformed. Allows surrogates. */
static size_t decode(const uint8_t *at, uint32_t *code) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t size = *at < 0x80 ? 1 : *at < 0xc0 ? 0 : *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : 4;
    *code = size == 1 ? *at : *at & (0xffU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (at[i] & 0x3f);
    }
    return *code >= smallest[size] && *code <= 0x10ffff ? size : 0;
}

static bool within(uint32_t code, uint32_t first, uint32_t last) {
    return code >= first && code <= last;
}

static bool is_harmless(uint32_t code) {
    return code >= ' ' && !within(code, 0x7f, 0x9f) && !within(code, 0x2028, 0x202e) &&
           !within(code, 0x2066, 0x2069) && !within(code, 0xd800, 0xdfff);
}

void name_clean(char *name) {
    uint8_t *to = (uint8_t *)name;
    while (within(*to, ' ', '~'))
        to++;
    for (const uint8_t *from = to; *from;) {
        uint32_t code, low;
        size_t size = decode(from, &code);
        if (size && within(code, 0xd800, 0xdbff) && decode(from + size, &low) &&
            within(low, 0xdc00, 0xdfff)) {
            to += utf8_put(to, utf8_join_surrogates(code, low));
            size *= 2;
        } else if (size && is_harmless(code)) {
            memmove(to, from, size);
            to += size;
        } else {
            *to++ = '?';
        }
        from += size ? size : 1;
    }
    *to = '\0';
}

const char *name_of_main(char *command) {
    java_command_cut_arguments(command);
    char *slash = strrchr(command, '/');
    return slash ? slash + 1 : command;
}

void name_replace(char *name, char old, char replacement) {
    while ((name = strchr(name, old)))
        *name++ = replacement;
}
