/* What both APIs ask of the recording. Any thread. */
#pragma once
#include "common/error.h"
#include <jni.h>

/* The constants in sampler/Sampler.java have the same order. */
enum control_verb { VERB_START, VERB_SET, VERB_DUMP, VERB_STOP };

/* Returns SAMPLER_OK, or the kind of failure. */
int recording_control_run(JavaVM *java_vm, enum control_verb verb, const char *argument,
                          struct error *err);
