/* The events that describe the JVM and the settings. */
#pragma once
#include "common/buffer.h"
#include "common/jfr/schema.h"
#include "common/options.h"

struct jvm_info {
    char name[128], version[128], main[512];
    int64_t start_millis;
};

/* On a Java thread. */
void jvm_info_read_jvm(struct jvm_info *about);

/* jdk.JVMInformation and sampler.Settings, which open each chunk. */
void jvm_info_put_chunk(struct buffer *out, int64_t ticks, const struct jvm_info *about,
                        const struct options *options, const char *timer_kind);
