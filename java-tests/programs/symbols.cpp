// The native half of Symbols.java. Stripping leaves only the JNI function's name.
#include <jni.h>

namespace shop {
struct __attribute__((visibility("hidden"))) Cart {
    static unsigned long total(unsigned long rounds);
};

__attribute__((noinline)) unsigned long Cart::total(unsigned long rounds) {
    unsigned long sum = rounds;
    while (rounds-- > 0)
        sum = sum * sum + 1;
    return sum;
}
} // namespace shop

extern "C" JNIEXPORT jlong JNICALL Java_Symbols_total(JNIEnv *env, jclass type, jlong rounds) {
    return static_cast<jlong>(shop::Cart::total(rounds) + 1);
}
