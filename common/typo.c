#include "common/typo.h"

#include "common/ascii.h"
#include <sys/param.h>

enum { LONGEST = 32, SHORTEST_PREFIX = 3, LONG_WORD = 6 };

static bool same_letter(char a, char b) { return ascii_lower(a) == ascii_lower(b); }

/* The number of insertions, deletions, substitutions and swaps of adjacent letters that turn one
 * word into the other. */
static unsigned edit_distance(const char *typed, const char *name) {
    size_t rows = strnlen(typed, LONGEST), columns = strnlen(name, LONGEST);
    unsigned distance[LONGEST + 1][LONGEST + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            unsigned best = (unsigned)(i + j);
            if (i > 0 && j > 0) {
                best = distance[i - 1][j - 1] + !same_letter(typed[i - 1], name[j - 1]);
                best = MIN(best, MIN(distance[i - 1][j], distance[i][j - 1]) + 1);
            }
            if (i > 1 && j > 1 && same_letter(typed[i - 1], name[j - 2]) &&
                same_letter(typed[i - 2], name[j - 1]))
                best = MIN(best, distance[i - 2][j - 2] + 1);
            distance[i][j] = best;
        }
    }
    return distance[rows][columns];
}

static bool is_prefix_of(const char *prefix, const char *word) {
    return strlen(prefix) >= SHORTEST_PREFIX && ascii_after(word, prefix);
}

void typo_consider(struct typo *typo, const char *name) {
    /* Leading dashes are skipped, since they would make short flags look alike. If one word is a
     * prefix of the other, that counts as a single edit. */
    const char *typed = typo->typed + strspn(typo->typed, "-"), *word = name + strspn(name, "-");
    unsigned distance = edit_distance(typed, word);
    if (distance > 1 && (is_prefix_of(typed, word) || is_prefix_of(word, typed)))
        distance = 1;
    /* With more edits than this, the user probably meant another word. */
    size_t length = strlen(typed);
    unsigned limit = length >= LONG_WORD ? 2 : length >= SHORTEST_PREFIX ? 1 : 0;
    if (distance <= limit && (!typo->nearest || distance < typo->distance)) {
        typo->nearest = name;
        typo->distance = distance;
    }
}
