#include "common/typo.h"

#include "common/ascii.h"
#include <sys/param.h>

enum { LONGEST = 32, SHORTEST_STEM = 3, LONG_WORD = 6 };

static bool same_letter(char a, char b) { return ascii_lower(a) == ascii_lower(b); }

/* The fewest letters to add, drop, change or swap that turn one word into the other. */
static unsigned slips_between(const char *typed, const char *name) {
    size_t rows = strnlen(typed, LONGEST), columns = strnlen(name, LONGEST);
    unsigned slips[LONGEST + 1][LONGEST + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            unsigned best = (unsigned)(i + j);
            if (i > 0 && j > 0) {
                best = slips[i - 1][j - 1] + !same_letter(typed[i - 1], name[j - 1]);
                best = MIN(best, MIN(slips[i - 1][j], slips[i][j - 1]) + 1);
            }
            if (i > 1 && j > 1 && same_letter(typed[i - 1], name[j - 2]) &&
                same_letter(typed[i - 2], name[j - 1]))
                best = MIN(best, slips[i - 2][j - 2] + 1);
            slips[i][j] = best;
        }
    }
    return slips[rows][columns];
}

static bool is_stem_of(const char *stem, const char *word) {
    return strlen(stem) >= SHORTEST_STEM && ascii_after(word, stem);
}

void typo_consider(struct typo *typo, const char *name) {
    /* Dashes would make short flags look alike, and a name cut short or drawn out is one slip. */
    const char *typed = typo->typed + strspn(typo->typed, "-"), *word = name + strspn(name, "-");
    unsigned slips = slips_between(typed, word);
    if (slips > 1 && (is_stem_of(typed, word) || is_stem_of(word, typed)))
        slips = 1;
    /* More than this makes another word. */
    size_t length = strlen(typed);
    unsigned most = length >= LONG_WORD ? 2 : length >= SHORTEST_STEM ? 1 : 0;
    if (slips <= most && (!typo->nearest || slips < typo->slips)) {
        typo->nearest = name;
        typo->slips = slips;
    }
}
