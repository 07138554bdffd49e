/* The native method of com.example.archive.Checksum. */
#include <jni.h>
#include <stdint.h>

static uint32_t crc32_update(uint32_t crc, const jbyte *bytes, jsize length) {
    for (jsize i = 0; i < length; i++) {
        crc ^= (uint8_t)bytes[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc & 1 ? (crc >> 1) ^ 0xedb88320 : crc >> 1;
    }
    return crc;
}

JNIEXPORT jlong JNICALL Java_com_example_archive_Checksum_crc32(JNIEnv *jni, jclass type,
                                                                jbyteArray content) {
    jbyte *bytes = (*jni)->GetByteArrayElements(jni, content, NULL);
    if (!bytes)
        return 0;
    uint32_t crc = ~crc32_update(UINT32_MAX, bytes, (*jni)->GetArrayLength(jni, content));
    (*jni)->ReleaseByteArrayElements(jni, content, bytes, JNI_ABORT);
    return crc;
}
