/* The native half of Lookalikes.java. */
#include <jni.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

static void *idle(void *unused) {
    for (;;)
        pause();
    return unused;
}

JNIEXPORT jint JNICALL Java_Lookalikes_fork(JNIEnv *jni, jclass type) {
    int ready[2];
    char byte = 0;
    pid_t child = pipe(ready) == 0 ? fork() : -1;
    if (child == 0) {
        pthread_t thread;
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) || pthread_create(&thread, NULL, idle, NULL) ||
            write(ready[1], &byte, 1) != 1)
            _exit(1);
        idle(NULL);
    }
    if (child < 0 || close(ready[1]) || read(ready[0], &byte, 1) != 1)
        abort();
    return child;
}
