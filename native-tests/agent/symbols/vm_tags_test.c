#include "agent/symbols/vm_tags.h"
#include "native-tests/testing.h"

static void assert_threads(enum vm_tag tag, const char *const *names) {
    for (; *names; names++)
        if (vm_tag_of_thread(*names) != tag)
            fail_msg("%s has the tag %d", *names, vm_tag_of_thread(*names));
}

/* As /proc gives them on JDK 25, 26 and 27. */
TEST(threads_are_known_by_their_cut_and_their_shortened_names) {
    assert_threads(VM_JIT, (const char *const[]){"C1 CompilerThre", "C2 CompilerThre",
                                                 "C1 Comp..hread0", "C2 Comp..hread0", NULL});
    assert_threads(VM_GC,
                   (const char *const[]){"G1 Refi..kers#0", "Shenandoah GC T", "Shenand..Thread",
                                         "Shenand..eads#0", "ShenControl", "ShenRegulator",
                                         "ShenUncommit", "ShenWorker#0", "ZWorkerYoung#0", NULL});
    assert_threads(VM_TAG_COUNT, (const char *const[]){"VM Peri..Thread", "Signal ..atcher",
                                                       "Common-Cleaner", "Shenzhen", NULL});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_are_known_by_their_cut_and_their_shortened_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
