/* Checks that the rows of views and of event kinds are complete, and agree with the agent's events,
 * its options and the manual. A new event or view needs no change here. */
#include "cli/client/top/table.h"
#include "cli/formats/format.h"
#include "cli/jfr/event_kinds.h"
#include "common/jfr/named_event.h"
#include "common/options.h"
#include "native-tests/cli/recording.h"
#include "native-tests/cli/tool.h"
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static struct draft draft;
static struct buffer manual;
static struct input input;
static struct chunk chunk; /* Has the agent's metadata. */

#define EACH_VIEW(view) for (const struct view *(view) = views; (view)->name; (view)++)
#define EACH_AGENT_EVENT(event)                                                 \
    for (const struct type *(event) = chunk.metadata.types;                     \
         (event) < chunk.metadata.types + chunk.metadata.type_count; (event)++) \
        if ((event)->is_event)

static int set_up(void **state) {
    (void)state;
    draft.wait_interval = 10 * MS;
    draft_chunk(&draft, 7, 10 * MS, 10 * MS);
    file_save("metadata.jfr", draft.file.data, draft.file.size);
    assert_true(input_open(&input, open("metadata.jfr", O_RDONLY)));
    assert_true(chunk_scan(&chunk, &input, 0) && chunk.metadata.type_count);
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    chunk_free(&chunk);
    chunk = (struct chunk){0};
    close(input.fd);
    input_close(&input);
    draft_free(&draft);
    buffer_free(&manual);
    return 0;
}

TEST(every_event_of_the_agent_has_a_row_whose_fields_it_has) {
    EACH_AGENT_EVENT(event) {
        const struct event_kind *kind = event_kinds_find(event->name);
        if (!kind) {
            fail_msg("%s has no row in cli/jfr/event_kinds.c", event->name);
            return;
        }
        const char *const fields[] = {kind->weight, kind->leaf, kind->weigh ? "stackTrace" : NULL};
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            if (fields[i] && metadata_field(event, fields[i]) < 0)
                fail_msg("%s lacks the field %s, which its row needs", event->name, fields[i]);
    }
}

static void require(const struct view *view, bool is_set, const char *field) {
    if (!is_set)
        fail_msg("the view %s lacks .%s", view->name, field);
}

TEST(every_view_has_its_texts_its_unit_and_options_that_the_agent_takes) {
    for (const struct view *view = views; view < views + VIEW_COUNT; view++) {
        assert_non_null(view->name);
        require(view, view->help, "help");
        require(view, view->title, "title");
        require(view, view->unit != UNIT_DEFAULT, "unit");
        require(view, view->pprof_weight || view->unit == UNIT_SAMPLES, "pprof_weight");
        require(view, view->noun || view_is_time(view), "noun");
        require(view, view->option || view_is_time(view), "option");
        /* Pyroscope would take the default name, `samples`, for a CPU profile. */
        require(view,
                view->pprof_count || view->unit != UNIT_SAMPLES || !view->pyroscope_period.type,
                "pprof_count");
        struct options options;
        struct error err;
        options_init(&options);
        if (!options_parse(&options, view->option, &err))
            fail_msg("the agent refuses the .option of the view %s: %s", view->name, err.text);
    }
}

/* Whether the table after the heading has the name, in backquotes, in its first column. */
static bool has_table_row(const char *path, const char *heading, const char *name) {
    char quoted[64];
    snprintf(quoted, sizeof quoted, "`%s`", name);
    const char *section = strstr(file_load(path, &manual), heading);
    assert_non_null(section);
    for (const char *line = strstr(section, "\n| "); line && line[1] == '|';
         line = strchr(line + 1, '\n'))
        if (memmem(line, 2 + strcspn(line + 2, "|"), quoted, strlen(quoted)))
            return true;
    return false;
}

TEST(every_view_is_in_the_manual) {
    EACH_VIEW(view) {
        if (!has_table_row(SOURCE_DIR "/docs/tool.md", "\n## Views\n", view->name))
            fail_msg("docs/tool.md lacks a row for %s under Views", view->name);
        bool is_pushed = view->pyroscope_period.type != NULL;
        if (has_table_row(SOURCE_DIR "/docs/fleet.md", "\n## What is sent\n", view->name) !=
            is_pushed)
            fail_msg("docs/fleet.md must%s have a row for %s under What is sent",
                     is_pushed ? "" : " not", view->name);
    }
}

/* Adds one event of each kind of sample that the agent writes, with a weight and the stack A.a. */
static void record_one_of_each(void) {
    uint64_t stack = draft_stack(&draft, "A.a", false);
    EACH_AGENT_EVENT(event) {
        const struct event_kind *kind = event_kinds_find(event->name);
        const struct jfr_value values[] = {{"stackTrace", .number = stack},
                                           {"duration", .number = 10 * MS},
                                           {kind ? kind->weight : NULL, .number = 10 * MS},
                                           {0}};
        if (kind && kind->weigh)
            jfr_put_named_event(&draft.events, (enum jfr_type)event->id, values);
    }
    draft_flush(&draft);
    file_save("a.jfr", draft.file.data, draft.file.size);
}

TEST(every_view_is_fed_by_an_event_of_the_agent_and_can_be_written_in_every_format) {
    record_one_of_each();
    EACH_VIEW(view) {
        char line[128];
        snprintf(line, sizeof line, "--view %s", view->name);
        if (!strstr(tool_collapse(&draft.file, line).out, "A.a"))
            fail_msg("no event of the agent reaches the view %s; see cli/jfr/event_kinds.c",
                     view->name);
        for (const struct format *format = formats; format->name; format++) {
            snprintf(line, sizeof line, "convert a.jfr --view %s -o out%s", view->name,
                     format->ending);
            struct outcome result = tool_run(line);
            assert_string_equal(result.err, "");
            assert_int_equal(result.status, 0);
        }
    }
}

TEST(an_empty_view_of_events_names_the_options_that_record_it) {
    EACH_VIEW(view) {
        char flag[64];
        snprintf(flag, sizeof flag, "--view %s", view->name);
        if (!view_is_time(view))
            assert_contains(tool_collapse(&draft.file, flag).err, view->option);
    }
}

TEST(top_shows_a_view_in_the_unit_of_the_view) {
    record_one_of_each();
    struct window window = {.span = 2000 * MS, .bytes = draft.file};
    struct top_state top = {
        .view = &views[VIEW_ALLOC], .application = &(struct globs){.count = 0}, .shows_idle = true};
    struct top_table table = {0};
    struct error err;
    assert_true(top_table_build(&table, &window, &top, &err));
    assert_string_equal(top_table_totals(&table).text, "Allocated 9.54 MB in the last 2.00 s");
    assert_contains(top_table_method(&table, 0, 80).text, "9.54 MB");
    top.view = &views[VIEW_WAIT];
    assert_true(top_table_build(&table, &window, &top, &err));
    assert_string_equal(top_table_totals(&table).text,
                        "Wait time 10.0 ms in the last 2.00 s (0.01 threads)");
    top_table_free(&table);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        fresh_test(every_event_of_the_agent_has_a_row_whose_fields_it_has),
        fresh_test(every_view_has_its_texts_its_unit_and_options_that_the_agent_takes),
        fresh_test(every_view_is_in_the_manual),
        fresh_test(every_view_is_fed_by_an_event_of_the_agent_and_can_be_written_in_every_format),
        fresh_test(an_empty_view_of_events_names_the_options_that_record_it),
        fresh_test(top_shows_a_view_in_the_unit_of_the_view),
    };
    return cmocka_run_group_tests(tests, tool_enter_folder, tool_leave_folder);
}
