/* The events that describe the JVM and the settings. */
#pragma once
#include "common/buffer.h"
#include "common/jfr/schema.h"
#include "common/options.h"

struct jvm_info {
    char name[128], version[128], main[512];
    int64_t start_millis;
    uint64_t id; /* The same in all recordings of this process. Never 0. */
};

/* On a thread with the private descriptor table. Reads the JVM's memory, and calls nothing in
 * it. */
void jvm_info_read(struct jvm_info *info);

/* Appends jdk.JVMInformation and sampler.Settings, with which each chunk begins. */
void jvm_info_put_chunk(struct buffer *out, int64_t ticks, const struct jvm_info *info,
                        const struct options *options, const char *timer_kind);
