/* The native half of Perf.java. */
#include <jni.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

JNIEXPORT jboolean JNICALL Java_Perf_isAllowed(JNIEnv *env, jclass type) {
    struct perf_event_attr clock = {.size = sizeof clock,
                                    .type = PERF_TYPE_SOFTWARE,
                                    .config = PERF_COUNT_SW_CPU_CLOCK,
                                    .exclude_kernel = 1};
    int fd = (int)syscall(SYS_perf_event_open, &clock, 0, -1, -1, 0);
    return fd >= 0 && close(fd) == 0;
}
