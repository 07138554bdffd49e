/* The native half of Daemon.java. */
#include <jni.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Leaves the modules file and the jars open, since the JVM reads classes from them. */
JNIEXPORT void JNICALL Java_Daemon_closeUnknown(JNIEnv *jni, jclass type, jint first) {
    for (int fd = first; fd < 1024; fd++) {
        char entry[32], target[4096] = "";
        snprintf(entry, sizeof entry, "/proc/self/fd/%d", fd);
        const char *name = readlink(entry, target, sizeof target - 1) > 0 ? basename(target) : "";
        if (strcmp(name, "modules") != 0 && !strstr(name, ".jar"))
            close(fd);
    }
}

JNIEXPORT void JNICALL Java_Daemon_lockDown(JNIEnv *jni, jclass type) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
    };
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC,
                &(struct sock_fprog){sizeof steps / sizeof *steps, steps}))
        abort();
}
