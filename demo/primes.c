/* The native half of Primes.java. */
#include <jni.h>
#include <stdbool.h>

/* Not inlined, so that it has a frame of its own in the profile. */
static __attribute__((noinline)) bool is_prime(jlong number) {
    for (jlong divisor = 2; divisor * divisor <= number; divisor++) {
        if (number % divisor == 0)
            return false;
    }
    return true;
}

JNIEXPORT void JNICALL Java_Primes_search(JNIEnv *env, jclass type, jlong from, jlong to,
                                          jobject found) {
    jmethodID accept =
        (*env)->GetMethodID(env, (*env)->GetObjectClass(env, found), "accept", "(J)V");
    if (!accept)
        return;
    for (jlong number = from; number < to; number++) {
        if (!is_prime(number))
            continue;
        (*env)->CallVoidMethod(env, found, accept, number);
        if ((*env)->ExceptionCheck(env))
            return;
    }
}
