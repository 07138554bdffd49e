#include "cli/report/figure.h"

#include <inttypes.h>
#include <stdio.h>

struct figure figure_count(uint64_t count) {
    struct figure figure = {0};
    char digits[24], *to = figure.text;
    int size = snprintf(digits, sizeof digits, "%" PRIu64, count);
    for (int i = 0; i < size; i++) {
        if (i > 0 && (size - i) % 3 == 0)
            *to++ = ',';
        *to++ = digits[i];
    }
    return figure;
}

/* Three significant digits, in the first of the units that needs no more. */
static struct figure scaled(uint64_t number, double step, const char *const units[4]) {
    struct figure figure;
    double value = (double)number;
    int unit = 0;
    for (; unit < 3 && value >= 999.5; unit++)
        value /= step;
    int decimals = unit == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    snprintf(figure.text, sizeof figure.text, "%.*f %s", decimals, value, units[unit]);
    return figure;
}

struct figure figure_time(uint64_t nanos) {
    if (nanos == 0)
        return (struct figure){"0"};
    double hours = (double)nanos / 3600e9;
    if (hours >= 10) {
        struct figure figure;
        snprintf(figure.text, sizeof figure.text, "%.*f h", hours < 99.95, hours);
        return figure;
    }
    return scaled(nanos, 1000, (const char *const[]){"ns", "us", "ms", "s"});
}

struct figure figure_bytes(uint64_t bytes) {
    return scaled(bytes, 1024, (const char *const[]){"B", "KB", "MB", "GB"});
}

struct figure figure_share(uint64_t part, uint64_t whole) {
    struct figure figure = {"<0.1%"};
    double percent = whole ? 100.0 * (double)part / (double)whole : 0;
    if (percent >= 0.05 || percent == 0)
        snprintf(figure.text, sizeof figure.text, "%.1f%%", percent);
    return figure;
}
