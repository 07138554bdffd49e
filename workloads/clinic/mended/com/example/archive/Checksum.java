package com.example.archive;

import java.util.zip.CRC32;

/** Mended: the JDK's implementation replaces the C library. */
final class Checksum {
    private Checksum() { }

    static long crc32(byte[] content) {
        CRC32 crc = new CRC32();
        crc.update(content);
        return crc.getValue();
    }
}
