/* The native half of NonDumpable.java. */
#include <jni.h>
#include <sys/prctl.h>

JNIEXPORT jboolean JNICALL Java_NonDumpable_forbidDumps(JNIEnv *env, jclass type) {
    return prctl(PR_SET_DUMPABLE, 0L) == 0;
}
