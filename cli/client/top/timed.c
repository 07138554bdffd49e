#include "cli/client/top/timed.h"

#include "cli/formats/text/latency_table.h"
#include <string.h>

bool top_timed_rank(struct top_table *table) {
    size_t count;
    table->timed = latency_sort(&table->profile, &count);
    for (size_t i = 0; table->timed && i < count; i++) {
        if (!table->timed[i].calls && !table->timed[i].unfinished)
            continue;
        table->timed[table->timed_count++] = table->timed[i];
        if (table->timed[i].calls > table->most_calls)
            table->most_calls = table->timed[i].calls;
    }
    return table->timed != NULL;
}

struct top_line top_timed_heading(const struct top_table *table) {
    return top_line_of("%stimed method", latency_table_heading(table->most_calls).text);
}

struct top_line top_timed_row(const struct top_table *table, size_t row, size_t columns) {
    enum { LEAST = 8, MOST = 300 };
    const struct latency *timed = &table->timed[row];
    struct label figures = latency_table_figures(timed, table->most_calls);
    size_t used = strlen(figures.text), width = columns < used + LEAST ? LEAST : columns - used;
    const char *name = profile_method_name(&table->profile, timed->method);
    return top_line_of("%s%s", figures.text, fit_java_name(name, width < MOST ? width : MOST).text);
}
