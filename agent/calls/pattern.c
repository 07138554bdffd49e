#include "agent/calls/pattern.h"

#include "common/options.h"
#include <fnmatch.h>
#include <string.h>

enum { NAME_SIZE = 2048, GLOBS_SIZE = sizeof((struct options *)0)->calls };

/* Copies the next glob, and returns false after the last. */
static bool next_glob(const char **rest, char glob[GLOBS_SIZE]) {
    *rest += strspn(*rest, "+");
    size_t length = strcspn(*rest, "+");
    memcpy(glob, *rest, length);
    glob[length] = '\0';
    *rest += length;
    return length > 0;
}

static uint64_t next_bit(uint64_t bit) { return bit << 1 ? bit << 1 : bit; }

/* Writes pkg.Class.method, and returns the length of pkg.Class. */
static size_t qualify(char name[NAME_SIZE], const char *holder, const char *method) {
    snprintf(name, NAME_SIZE, "%s.%s", holder, method);
    size_t length = strnlen(holder, NAME_SIZE - 2);
    for (size_t i = 0; i < length; i++)
        if (name[i] == '/')
            name[i] = '.';
    return length;
}

bool pattern_may_match(const char *globs, const char *holder) {
    char name[NAME_SIZE], glob[GLOBS_SIZE];
    size_t length = qualify(name, holder, "") + 1;
    while (next_glob(&globs, glob)) {
        size_t plain = strcspn(glob, "*?[\\");
        if (strncmp(name, glob, plain < length ? plain : length) == 0 &&
            (glob[plain] || plain + 1 >= length))
            return true;
    }
    return false;
}

uint64_t pattern_match(const char *globs, const char *holder, const char *method) {
    char name[NAME_SIZE], glob[GLOBS_SIZE];
    size_t length = qualify(name, holder, method);
    uint64_t bits = 0;
    for (uint64_t bit = 1; next_glob(&globs, glob); bit = next_bit(bit))
        if ((strncmp(glob, name, length) == 0 && !glob[length]) || fnmatch(glob, name, 0) == 0)
            bits |= bit;
    return bits;
}

void pattern_list_unmatched(const char *globs, uint64_t bits, void (*take)(const char *glob)) {
    char glob[GLOBS_SIZE];
    for (uint64_t bit = 1; next_glob(&globs, glob); bit = next_bit(bit))
        if (!(bits & bit))
            take(glob);
}
