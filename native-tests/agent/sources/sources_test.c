/* Holds every row of the table of sources to the tables of options and of event types. */
#include "agent/jfr/scan.h"
#include "agent/lifecycle/jvmti_events.h"
#include "agent/model/option_set.h"
#include "agent/model/threads.h"
#include "agent/sources/source_set.h"
#include "common/jfr/types.h"
#include "native-tests/testing.h"
#include <stdlib.h>

#define AS_SOURCE_NAME(name) #name,
#define AS_OPTION_NAME(field, sharing, name, ...) name,
#define AS_SHARING(field, sharing, ...) SHARING_##sharing,
#define AS_BIT(option, ...) | OPTION_BIT(option)

static const char *const source_names[] = {SOURCES(AS_SOURCE_NAME)};
static const char *const option_names[] = {OPTIONS(AS_OPTION_NAME)};
static const enum option_sharing sharings[] = {OPTIONS(AS_SHARING)};

static bool writes(const struct source *source, enum jfr_type type) {
    for (int i = 0; i < SOURCE_MAX_TYPES; i++)
        if (source->types[i] == type)
            return true;
    return false;
}

TEST(each_event_type_has_one_source_and_each_source_a_type) {
    for (const struct type *type = jfr_types; type < jfr_types + jfr_type_count; type++) {
        bool is_writers =
            type->id == JFR_JVM_INFORMATION || type->id == JFR_SETTINGS || type->id == JFR_HEALTH;
        int owners = 0;
        for (int id = 0; id < SOURCE_COUNT; id++)
            owners += writes(sources[id], type->id);
        if (type->kind == EVENT && !is_writers && owners != 1)
            fail_msg("%s is in the `types` of %d sources; give it to one", type->name, owners);
    }
    for (int id = 0; id < SOURCE_COUNT; id++)
        if (!sources[id]->types[0])
            fail_msg("the source %s has no `types`", source_names[id]);
}

TEST(each_option_that_says_what_is_sampled_has_a_source_and_each_switch_is_recorded) {
    const uint64_t recorded =
        OPTION_BIT(java) | OPTION_BIT(native) | OPTION_BIT(wait) JFR_SETTINGS_FIELDS(AS_BIT);
    uint64_t switches = 0, owned = OPTION_BIT(thread);
    for (int id = 0; id < SOURCE_COUNT; id++) {
        switches |= sources[id]->switches;
        owned |= sources[id]->switches | sources[id]->parameters;
    }
    for (int id = 0; id < OPTION_COUNT; id++) {
        bool is_combined = sharings[id] != SHARING_FIXED && sharings[id] != SHARING_PRIVATE;
        if (is_combined && !(owned >> id & 1))
            fail_msg("no source has the option %s as a switch or parameter", option_names[id]);
        if (!is_combined && owned >> id & 1)
            fail_msg("a source has the option %s, so its row must say how consumers combine it",
                     option_names[id]);
        if (switches >> id & 1 && !(recorded >> id & 1))
            fail_msg("the option %s needs a row in JFR_SETTINGS_FIELDS", option_names[id]);
    }
}

TEST(each_source_can_be_stopped_and_has_a_way_to_write_events) {
    for (int id = 0; id < SOURCE_COUNT; id++) {
        const struct source *source = sources[id];
        if (!source->start != !source->stop ||
            (!source->start && (source->prepare || source->change)))
            fail_msg("the source %s needs both `start` and `stop`", source_names[id]);
        if (!source->encode && !source->poll && !source->flush)
            fail_msg("the source %s has no `encode`, `poll` or `flush`", source_names[id]);
        if (source->close && !source->state_size)
            fail_msg("the source %s has `close`, but no `state_size`", source_names[id]);
    }
}

static void JNICALL ignore_init(jvmtiEnv *ti, JNIEnv *jni, jthread thread) {
    (void)ti, (void)jni, (void)thread;
}

static void JNICALL ignore_death(jvmtiEnv *ti, JNIEnv *jni) { (void)ti, (void)jni; }

/* Each field of the struct is a pointer to a function. */
TEST(no_source_takes_a_jvmti_event_that_has_a_user_already) {
    enum { EVENTS = sizeof(jvmtiEventCallbacks) / sizeof(uintptr_t) };
    jvmtiEventCallbacks all = jvmti_events_own(ignore_init, ignore_death);
    for (int id = 0; id < SOURCE_COUNT; id++) {
        uintptr_t before[EVENTS], after[EVENTS];
        memcpy(before, &all, sizeof all);
        if (sources[id]->add_callbacks)
            sources[id]->add_callbacks(&all);
        memcpy(after, &all, sizeof all);
        for (int i = 0; i < EVENTS; i++)
            if (before[i] && before[i] != after[i])
                fail_msg("the source %s replaces the callback of JVMTI event %d", source_names[id],
                         JVMTI_MIN_EVENT_TYPE_VAL + i);
    }
}

static void collect_nothing(enum source_id source, bool waits) { (void)source, (void)waits; }

static void assert_fit_their_types(enum source_id id, const struct buffer *events) {
    for (size_t at = 0; at < events->size;) {
        struct scanned_event event = scan_event(events->data + at);
        if (!writes(sources[id], event.type))
            fail_msg("the source %s wrote a type that is not in its `types`", source_names[id]);
        if (scan_value(event.type, event.fields, NULL, NULL) != event.end)
            fail_msg("the source %s wrote other fields than its row in JFR_EVENT_TYPES declares",
                     source_names[id]);
        at = (size_t)(event.end - events->data);
    }
}

/* Every switch is set to 1, and the sample is heavy enough for any threshold. `calls` keeps a
 * sample only of a method that it knows, and SubscriptionTest covers that. */
TEST(what_each_source_writes_has_the_fields_of_its_type) {
    static struct options options;
    static struct source_environment environment = {.consumers = 1,
                                                    .ask_to_collect = collect_nothing};
    struct symbol_cache symbols = {0};
    struct encoder encoder = {.chunk = 1, .flush = 1};
    struct source_set set = {0};
    options_init(&options);
#define AS_TURNED_ON(field, ...)              \
    for (int id = 0; id < SOURCE_COUNT; id++) \
        *(char *)&options.field |= (char)(sources[id]->switches >> OPTION_##field & 1);
    OPTIONS(AS_TURNED_ON)
    environment.combined = options;
    assert_true(threads_start(4) && threads_add(1));
    assert_true(encoder_open(&encoder, &options, &symbols));
    assert_true(source_set_open(&set, &encoder, &environment));
    source_set_configure(&set, NULL);

    struct sample *sample = calloc(1, sizeof *sample + sizeof(uint64_t) + sizeof "Held");
    *sample = (struct sample){
        .time = encoder.origin, .weight = HOUR, .span = HOUR, .frame_count = 1, .has_class = true};
    sample->frames[0] = frame_make(KIND_MARKER, MARKER_UNKNOWN);
    stpcpy((char *)sample_class_name(sample), "Held");
    for (int id = 0; id < SOURCE_COUNT; id++) {
        for (int thread_state = 0; thread_state < THREAD_STATE_COUNT; thread_state++) {
            sample->source = (uint8_t)id;
            sample->state = (uint8_t)thread_state;
            bool is_kept = source_set_encode(&set, sample) && encoder.events.size;
            if (sources[id]->encode && id != SOURCE_calls && !is_kept)
                fail_msg("the source %s wrote no event for a sample", source_names[id]);
            if (sources[id]->snapshot)
                sources[id]->snapshot(&set.of[id]);
            assert_fit_their_types(id, &encoder.events);
            buffer_clear(&encoder.events);
        }
    }
    free(sample);
    source_set_close(&set);
    encoder_close(&encoder);
    threads_stop();
}

TEST(each_event_type_is_in_the_documentation_of_the_format) {
    static char text[64 << 10];
    FILE *file = fopen(SOURCE_DIR "/docs/format.md", "re");
    assert_true(file && fread(text, 1, sizeof text - 1, file) > 0 && feof(file));
    fclose(file);
    for (const struct type *type = jfr_types; type < jfr_types + jfr_type_count; type++)
        if (type->kind == EVENT && !strstr(text, type->name))
            fail_msg("docs/format.md does not describe %s", type->name);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_event_type_has_one_source_and_each_source_a_type),
        cmocka_unit_test(
            each_option_that_says_what_is_sampled_has_a_source_and_each_switch_is_recorded),
        cmocka_unit_test(each_source_can_be_stopped_and_has_a_way_to_write_events),
        cmocka_unit_test(no_source_takes_a_jvmti_event_that_has_a_user_already),
        cmocka_unit_test(what_each_source_writes_has_the_fields_of_its_type),
        cmocka_unit_test(each_event_type_is_in_the_documentation_of_the_format),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
