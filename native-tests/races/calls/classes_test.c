/* What class-loading threads share with the thread that applies `calls`: the table of classes, the
 * plan, and the Metaspace account. */
#include "agent/calls/classes.h"

#include "agent/calls/memory_pools.h"
#include "agent/calls/metaspace.h"
#include "agent/calls/transform.h"
#include "agent/hotspot/flags.h"
#include "native-tests/races/fake_jvm.h"
#include "native-tests/races/racing.h"

enum { LOADERS = 300, METASPACE = 256 << 20, CLASS_BYTES = 100 };

__typeof__(flags_size) limit_metaspace __asm__("__wrap_flags_size");
__typeof__(memory_pools_fit) pools_fit __asm__("__wrap_memory_pools_fit");
__typeof__(memory_pools_open) open_pools __asm__("__wrap_memory_pools_open");
__typeof__(memory_pools_read) read_pool __asm__("__wrap_memory_pools_read");

size_t limit_metaspace(const char *name) {
    (void)name;
    return METASPACE;
}

bool pools_fit(JNIEnv *jni, int64_t limit) { return jni && limit; }

bool open_pools(JNIEnv *jni) { return jni != NULL; }

bool read_pool(JNIEnv *jni, enum space space, struct space_usage *usage) {
    (void)jni, (void)space;
    *usage = (struct space_usage){0};
    return true;
}

static struct fake_object loaders[RACERS][LOADERS];
static struct counted_class *boot_classes[RACERS];

/* As the class file hook does. Each loader is then collected. */
static void load_classes(unsigned racer) {
    boot_classes[racer] = classes_find(fake_jni, "java/lang/Object", NULL, true);
    for (int i = 0; i < LOADERS; i++) {
        jobject loader = fake_object_init(&loaders[racer][i], "", 0);
        struct plan plan = transform_plan();
        expect(strcmp(plan.globs[PURPOSE_COUNT], plan.is_sync ? "sync" : "a longer one") == 0);
        struct counted_class *entry = classes_find(fake_jni, "Plugin", loader, true);
        expect(entry && metaspace_take(fake_jni, CLASS_BYTES));
        if (entry)
            entry->metaspace = CLASS_BYTES;
        transform_add_matched(&plan, PURPOSE_COUNT, 1);
        expect(classes_find(fake_jni, "Plugin", loader, false) == entry);
        atomic_store_explicit(&loaders[racer][i].is_collected, true, memory_order_relaxed);
    }
}

TEST(classes_load_and_unload_while_the_plan_changes_and_the_table_is_swept) {
    fake_jvm_start();
    assert_null(metaspace_prepare(fake_jni));
    static const struct plan plans[] = {{.globs = {"a longer one"}},
                                        {.is_sync = true, .globs = {"sync"}}};
    transform_set_plan(&plans[1]);
    race_begin(load_classes);
    for (int round = 0; race_goes_on(); round++) {
        transform_set_plan(&plans[round % 2]);
        metaspace_begin_batch(fake_jni, false);
        expect(transform_matched(PURPOSE_COUNT) <= 1);
        metaspace_end_batch(fake_jni);
        classes_sweep(fake_jni);
        metaspace_end_recording();
    }
    race_end();
    classes_sweep(fake_jni);
    assert_int_equal(fake_jvm_reference_count(), 0);
    for (int i = 1; i < RACERS; i++)
        assert_ptr_equal(boot_classes[i], boot_classes[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(classes_load_and_unload_while_the_plan_changes_and_the_table_is_swept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
