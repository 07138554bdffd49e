#include "cli/client/doctor/findings.h"

#include "cli/base/name.h"
#include <stdarg.h>
#include <string.h>

void findings_add(struct findings *findings, enum grade grade, const char *topic,
                  const char *format, ...) {
    static const char *const words[GRADE_COUNT] = {"ok", "limits", "blocks"};
    char text[2 * PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    name_clean(text);
    char *remedy = grade == GRADE_FINE ? NULL : strstr(text, "; ");
    if (remedy) {
        *remedy = '\0';
        remedy += strlen("; ");
    }
    findings->counts[grade]++;
    if (!findings->rows) {
        printf("%-7s %-12s %s\n", words[grade], topic, text);
        if (remedy)
            printf("%-20s remedy: %s\n", "", remedy);
        return;
    }
    json_object *row = json_put_object(findings->rows, NULL);
    json_put_text(row, "grade", words[grade]);
    json_put_text(row, "topic", topic);
    json_put_text(row, "finding", text);
    if (remedy)
        json_put_text(row, "remedy", remedy);
}
