package com.example.archive;

final class Checksum {
    static {
        System.loadLibrary("checksum");
    }

    private Checksum() { }

    static native long crc32(byte[] content);
}
