#include "cli/base/humanize.h"

#include <inttypes.h>
#include <stdio.h>

struct human_text humanize_count(uint64_t count) {
    struct human_text human = {0};
    char digits[24], *to = human.text;
    int size = snprintf(digits, sizeof digits, "%" PRIu64, count);
    for (int i = 0; i < size; i++) {
        if (i > 0 && (size - i) % 3 == 0)
            *to++ = ',';
        *to++ = digits[i];
    }
    return human;
}

/* Three significant digits, in the smallest unit in which the number is under 1000. */
static struct human_text scaled(uint64_t number, double step, const char *const units[4]) {
    struct human_text human;
    double value = (double)number;
    int unit = 0;
    for (; unit < 3 && value >= 999.5; unit++)
        value /= step;
    int decimals = unit == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    snprintf(human.text, sizeof human.text, "%.*f %s", decimals, value, units[unit]);
    return human;
}

struct human_text humanize_time(uint64_t nanos) {
    if (nanos == 0)
        return (struct human_text){"0"};
    double hours = (double)nanos / 3600e9;
    if (hours >= 10) {
        struct human_text human;
        snprintf(human.text, sizeof human.text, "%.*f h", hours < 99.95, hours);
        return human;
    }
    return scaled(nanos, 1000, (const char *const[]){"ns", "us", "ms", "s"});
}

struct human_text humanize_bytes(uint64_t bytes) {
    return scaled(bytes, 1024, (const char *const[]){"B", "KB", "MB", "GB"});
}

struct human_text humanize_share(uint64_t part, uint64_t whole) {
    struct human_text human = {"<0.1%"};
    double percent = whole ? 100.0 * (double)part / (double)whole : 0;
    if (percent >= 0.05 || percent == 0)
        snprintf(human.text, sizeof human.text, "%.1f%%", percent);
    return human;
}
