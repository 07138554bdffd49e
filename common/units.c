#include "common/units.h"

#include "common/ascii.h"
#include <inttypes.h>
#include <stdio.h>

enum { SPELLINGS = 6 };

/* A table of units runs from the largest down to a scale of 1. Output uses the first spelling. */
struct unit {
    int64_t scale;
    const char *spellings[SPELLINGS];
};

static const struct unit durations[] = {
    {HOUR, {"h", "hr", "hrs", "hour", "hours"}},
    {MINUTE, {"m", "min", "mins", "minute", "minutes"}},
    {SECOND, {"s", "sec", "secs", "second", "seconds"}},
    {MILLISECOND, {"ms", "msec", "millis"}},
    /* Both the micro sign and the Greek letter mu, which look alike. */
    {MICROSECOND, {"us", "usec", "micros", "\xc2\xb5s", "\xce\xbcs"}},
    {1, {"ns", "nsec", "nanos"}},
    {0},
};

static const struct unit sizes[] = {
    {GIGABYTE, {"gb", "g", "gib"}},
    {MEGABYTE, {"mb", "m", "mib"}},
    {KILOBYTE, {"kb", "k", "kib"}},
    {1, {"b", "bytes"}},
    {0},
};

static bool is_blank(const char *text) { return !text[strspn(text, ASCII_SPACES)]; }

static int64_t scale_of(const struct unit *units, const char *text) {
    for (; units->scale; units++) {
        for (int i = 0; i < SPELLINGS && units->spellings[i]; i++) {
            const char *rest = ascii_after(text, units->spellings[i]);
            if (rest && is_blank(rest))
                return units->scale;
        }
    }
    return 0;
}

static const char *parse(const struct unit *units, const char *bad_unit, const char *text,
                         int64_t *out) {
    text += strspn(text, ASCII_SPACES);
    size_t whole_digits = strspn(text, ASCII_DIGITS);
    const char *fraction = text + whole_digits + (text[whole_digits] == '.');
    size_t fraction_digits = strspn(fraction, ASCII_DIGITS);
    const char *unit = fraction + fraction_digits;
    if (whole_digits + fraction_digits == 0)
        return *text == '-' && ascii_is_digit(text[1]) ? "negative" : "not a number with a unit";
    if (*unit == ',')
        return "decimals take a point, not a comma";

    bool is_zero = text + strspn(text, "0.") >= unit;
    if (is_blank(unit) && !is_zero)
        return "ambiguous without a unit";
    int64_t scale = is_blank(unit) ? 1 : scale_of(units, unit + strspn(unit, ASCII_SPACES));
    if (!scale)
        return bad_unit;

    int64_t value = 0, part = 0;
    for (size_t i = 0; i < whole_digits; i++)
        if (__builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, (text[i] - '0') * scale, &value))
            return "too large";
    for (size_t i = fraction_digits; i-- > 0;)
        part = (part + (fraction[i] - '0') * scale) / 10;
    if (__builtin_add_overflow(value, part, &value))
        return "too large";
    if (value == 0 && !is_zero)
        return "too small"; /* Callers take 0 for `off`. */
    *out = value;
    return NULL;
}

const char *units_parse_duration(const char *text, int64_t *nanos) {
    return parse(durations, "the unit is not one of ns, us, ms, s, m, h", text, nanos);
}

const char *units_parse_size(const char *text, int64_t *bytes) {
    return parse(sizes, "the unit is not one of kb, mb, gb", text, bytes);
}

static struct units_text format(const struct unit *unit, int64_t value) {
    struct units_text out;
    while (value % unit->scale)
        unit++;
    snprintf(out.text, sizeof out.text, "%" PRId64 "%s", value / unit->scale,
             value ? unit->spellings[0] : "");
    return out;
}

struct units_text units_format_duration(int64_t nanos) {
    return format(durations, nanos);
}
struct units_text units_format_size(int64_t bytes) {
    return format(sizes, bytes);
}
