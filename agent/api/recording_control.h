/* What both APIs ask of the recording. Any thread. */
#pragma once
#include "common/error.h"
#include <jni.h>

/* The constants in sampler/Sampler.java have the same order. */
enum steer_verb { STEER_START, STEER_SET, STEER_DUMP, STEER_STOP };

/* Returns SAMPLER_OK, or the kind of failure. */
int steer(JavaVM *java_vm, enum steer_verb verb, const char *argument, struct error *err);
