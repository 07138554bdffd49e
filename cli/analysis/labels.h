/* Short names for methods and sites. Each function returns its text by value, so that several can
 * be arguments of one printf. */
#pragma once
#include "cli/analysis/analysis.h"

#define ARROW "\u2192"
#define SITE_ARROW " " ARROW " "

/* What does not fit is cut off. */
struct label {
    char text[640];
};

__attribute__((format(printf, 1, 2))) struct label label_format(const char *format, ...);

/* A Java method or class without its package; any other name as it is. */
struct label label_of_method(const struct profile *profile, uint32_t method);

/* "Orders.load:88", or without the line if that is 0. */
struct label label_of_line(const struct profile *profile, uint32_t method, uint32_t line);

/* "Orders.load:88 → socket read". */
struct label label_of_site(const struct analysis *analysis, uint32_t site);
