#include "cli/base/name_pattern.h"

#include "common/ascii.h"
#include <string.h>

static bool is_letter(char letter) { return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z'; }

/* The length of the number at `at`: a whole word in hexadecimal, as in a UUID, or else digits.
 * The compilers "C1" and "C2" are no numbers. */
static size_t number_size(const char *at, bool starts_word) {
    size_t hex = starts_word ? strspn(at, ASCII_DIGITS "abcdefABCDEF") : 0;
    return hex && (hex > 2 || *at != 'C') && !is_letter(at[hex]) && strcspn(at, ASCII_DIGITS) < hex
               ? hex
               : strspn(at, ASCII_DIGITS);
}

void name_pattern(struct buffer *out, const char *name, enum name_numbers numbers) {
    for (const char *at = name; *at;) {
        size_t size = number_size(at, at == name || !is_letter(at[-1]));
        if (size && (numbers == ALL_NUMBERS || !strpbrk(at + size, ASCII_DIGITS)))
            buffer_append_text(out, "*");
        else
            buffer_append(out, at, size ? size : 1);
        at += size ? size : 1;
    }
}
