/* FromC's native methods. Each refusal is printed. */
#include <jni.h>
#include <pthread.h>
#include <sampler.h>
#include <stdio.h>
#include <sys/prctl.h>

#include "burn.h"

static sampler_counter *count;
static volatile int64_t level = 42;

static void check(const char *what, int code) {
    printf("%s=%d\n%s\n", what, code, code ? sampler_error() : "");
}

__attribute__((noipa)) static void burn(void) {
    BURN_UNTIL(cpu_nanos() + 300000000) {
        for (volatile int i = 0; i < 100000; i++) {
        }
    }
}

__attribute__((noipa)) static void in_c_scope(void) { burn(); }

__attribute__((noipa)) static void after_c_scope(void) { burn(); }

static void *on_c_thread(void *context) {
    sampler_scope scope = sampler_enter_context(context);
    burn();
    sampler_counter_add(count, 30);
    sampler_leave(&scope);
    return NULL;
}

static void *as_compiler(void *unused) {
    prctl(PR_SET_NAME, "C2 CompilerThre");
    sampler_counter_add(count, 1000);
    return NULL;
}

static void run_thread(void *(*run)(void *), void *argument) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, argument) == 0)
        pthread_join(thread, NULL);
}

static int64_t read_twice(void *data) { return 2L * *(const int *)data; }

JNIEXPORT void JNICALL Java_FromC_start(JNIEnv *jni, jclass type) {
    static int eight = 8;
    check("idle_stop", sampler_stop());
    check("bad_option", sampler_start("interval=fast"));
    check("start", sampler_start("interval=4ms,ring=on,file=recording.jfr,counters=20ms"));
    count = sampler_counter_of("both.count", SAMPLER_UNIT_EVENTS);
    sampler_gauge_at("c.level", SAMPLER_UNIT_BYTES, &level);
    sampler_gauge_at("c.wild", SAMPLER_UNIT_NONE, (const int64_t *)8);
    sampler_gauge_of("c.twice", SAMPLER_UNIT_HERTZ, read_twice, &eight);
    check("text",
          sampler_variable_set_text(sampler_variable_of("c.phase", SAMPLER_UNIT_NONE), "on"));
    check("constant", sampler_constant("c.limit", SAMPLER_UNIT_TICKS, 9));
    check("clash", sampler_constant("both.count", SAMPLER_UNIT_NONE, 1));
    check("bad_name", sampler_counter_of("two words", SAMPLER_UNIT_NONE) ? 0 : -1);
}

JNIEXPORT void JNICALL Java_FromC_work(JNIEnv *jni, jclass type) {
    sampler_scope scope = sampler_enter(sampler_tag_of("c"));
    in_c_scope();
    sampler_context context = sampler_carry();
    run_thread(on_c_thread, &context);
    (*jni)->CallStaticVoidMethod(jni, type,
                                 (*jni)->GetStaticMethodID(jni, type, "calledBack", "()V"));
    sampler_leave(&scope);
    after_c_scope();
    sampler_counter_add(count, 200);
}

JNIEXPORT void JNICALL Java_FromC_finish(JNIEnv *jni, jclass type) {
    run_thread(as_compiler, NULL);
    printf("without_compiler=%d\n", (int)sampler_counter_sum(count));
    check("set", sampler_set("compiler-counters"));
    run_thread(as_compiler, NULL);
    check("dump", sampler_dump("dump.jfr"));
    check("stop", sampler_stop());
    fflush(stdout);
}
