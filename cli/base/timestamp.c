#include "cli/base/timestamp.h"

#include "common/ascii.h"
#include "common/units.h"
#include <stdio.h>
#include <time.h>

#define FORMS "use 2026-01-31T14:03:20, 14:03:20, +30s from the start or -30s from the end"

enum { LAST_YEAR = 2500 };

static const char *skip_spaces(const char *text) { return text + strspn(text, ASCII_SPACES); }

/* Reads 14:03, 14:03:20 or 14:03:20.5. Returns what follows, or NULL. */
static const char *parse_clock(const char *text, struct tm *parts, uint64_t *fraction) {
    const char *rest = strptime(text, "%H:%M", parts);
    if (!rest || *rest != ':')
        return rest;
    rest = strptime(rest, ":%S", parts);
    if (!rest || (*rest != '.' && *rest != ','))
        return rest;
    for (uint64_t scale = SECOND / 10; ascii_is_digit(*++rest); scale /= 10)
        *fraction += (uint64_t)(*rest - '0') * scale;
    return rest;
}

static const char *parse_date(const char *text, uint64_t *nanos) {
    struct tm parts = {0}, zone = {0};
    uint64_t fraction = 0;
    const char *rest = strptime(text, "%Y-%m-%d", &parts);
    if (rest && *skip_spaces(rest))
        rest = parse_clock(rest + (ascii_lower(*rest) == 't'), &parts, &fraction);
    if (!rest)
        return "not a time";
    char name[16] = "", extra;
    if (sscanf(rest, "%15s %c", name, &extra) == 2)
        return "not a time";

    tzset();
    int day = parts.tm_mday;
    const char *end = strptime(name, "%z", &zone);
    bool is_standard = ascii_same(name, tzname[0]), is_summer = ascii_same(name, tzname[1]);
    time_t seconds;
    if ((end && !*end) || ascii_same(name, "z") || ascii_same(name, "utc") ||
        ascii_same(name, "gmt")) {
        seconds = timegm(&parts) - zone.tm_gmtoff;
    } else if (!*name || is_standard || is_summer) {
        parts.tm_isdst = is_standard == is_summer ? -1 : is_summer;
        seconds = mktime(&parts);
    } else {
        return "its zone is neither this machine's nor an offset such as +01:00";
    }
    if (parts.tm_mday != day || seconds <= 0 || parts.tm_year + 1900 > LAST_YEAR)
        return "no such date";
    *nanos = (uint64_t)seconds * SECOND + fraction;
    return NULL;
}

bool time_arg_parse(struct time_arg *when, const char *flag, const char *text, struct error *err) {
    *when = (struct time_arg){.flag = flag, .text = text};
    const char *start = skip_spaces(text), *cause = NULL;
    struct tm parts = {0};
    const char *rest = parse_clock(start, &parts, &when->nanos);
    int64_t nanos = 0;
    if (*start == '+' || *start == '-') {
        when->kind = *start == '+' ? TIME_ARG_AFTER_START : TIME_ARG_BEFORE_END;
        cause = units_parse_duration(start + 1, &nanos);
        when->nanos = (uint64_t)nanos;
    } else if (rest && !*skip_spaces(rest)) {
        when->kind = TIME_ARG_OF_DAY;
        when->nanos += parts.tm_hour * HOUR + parts.tm_min * MINUTE + parts.tm_sec * SECOND;
    } else if (!units_parse_duration(start, &nanos)) {
        return error_set(err, "%s %s: is ambiguous; use +%s from the start or -%s from the end",
                         flag, text, start, start);
    } else {
        cause = parse_date(start, &when->nanos);
    }
    return !cause || error_set(err, "%s %s: %s; " FORMS, flag, text, cause);
}

/* The time `of_day` on the day that is `days` after the day of `nanos`. */
static uint64_t on_day(uint64_t nanos, int days, uint64_t of_day) {
    time_t seconds = (time_t)(nanos / SECOND);
    struct tm parts;
    localtime_r(&seconds, &parts);
    parts.tm_mday += days;
    parts.tm_hour = (int)(of_day / HOUR);
    parts.tm_min = (int)(of_day % HOUR / MINUTE);
    parts.tm_sec = (int)(of_day % MINUTE / SECOND);
    parts.tm_isdst = -1;
    seconds = mktime(&parts);
    return seconds > 0 ? (uint64_t)seconds * SECOND + of_day % SECOND : 1;
}

static uint64_t distance(uint64_t nanos, struct range extent) {
    return nanos < extent.from ? extent.from - nanos : nanos > extent.to ? nanos - extent.to : 0;
}

static bool resolve_of_day(const struct time_arg *when, struct range extent, uint64_t *nanos,
                           struct error *err) {
    *nanos = on_day(extent.from, -1, when->nanos);
    for (int days = 0; days <= 2; days++) {
        uint64_t other = on_day(extent.from, days, when->nanos);
        if (distance(other, extent) == 0 && distance(*nanos, extent) == 0)
            return error_set(err,
                             "%s %s: the recordings hold that time on several days; add the date, "
                             "as in '%s'",
                             when->flag, when->text, timestamp_format(*nanos, false).text);
        if (distance(other, extent) < distance(*nanos, extent))
            *nanos = other;
    }
    return true;
}

bool time_arg_resolve(const struct time_arg *when, struct range extent, uint64_t *nanos,
                      struct error *err) {
    if (when->kind == TIME_ARG_OF_DAY)
        return resolve_of_day(when, extent, nanos, err);
    if (when->kind == TIME_ARG_AFTER_START)
        *nanos = extent.from + when->nanos;
    else if (when->kind == TIME_ARG_BEFORE_END)
        *nanos = extent.to > when->nanos ? extent.to - when->nanos : 1;
    else
        *nanos = when->nanos;
    return true;
}

struct timestamp_text timestamp_format(uint64_t nanos, bool is_precise) {
    struct timestamp_text when = {""};
    time_t seconds = (time_t)(nanos / SECOND);
    struct tm parts;
    char format[32] = "%F %T %Z";
    if (is_precise)
        snprintf(format, sizeof format, "%%F %%T.%03d %%Z", (int)(nanos % SECOND / MILLISECOND));
    if (localtime_r(&seconds, &parts))
        strftime(when.text, sizeof when.text, format, &parts);
    return when;
}
