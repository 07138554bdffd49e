/* One compiled version of a method, which HotSpot calls an nmethod, and how to have it replaced.
 * The JVM may free one at any time, so each function first checks that it is still there. Never in
 * a signal handler. Those that take a JNIEnv have the contract of white_box.h. */
#pragma once
#include "agent/hotspot/code.h"
#include "agent/hotspot/white_box.h"

enum { TIER_C1_FINAL = 1, TIER_C2 = 4 };

struct nmethod {
    struct blob blob;
    uintptr_t method;
    uint32_t id; /* Not 0. A later compilation has a higher one. */
    int tier;
    int bci; /* Where it is entered: WHITE_BOX_ENTRY_BCI, or a loop for on-stack replacement. */
};

static inline bool nmethod_is_osr(const struct nmethod *code) {
    return code->bci != WHITE_BOX_ENTRY_BCI;
}

/* Whether this JVM describes all the fields that the rest needs. */
bool nmethod_can_replace(void);

/* Finds the one that holds pc. */
bool nmethod_find(uintptr_t pc, struct nmethod *code);

/* Whether it exists and may still be entered. */
bool nmethod_is_in_use(const struct nmethod *code);

/* The id of a later version with the same entry and tier that is in use, or 0. */
uint32_t nmethod_successor(const struct nmethod *code);

/* Its method, from white_box_reflect; or NULL. */
jobject nmethod_reflect(JNIEnv *jni, const struct nmethod *code);

/* Has the JVM compile the method again, while the old code goes on running. With tiered
 * compilation, the JVM then retires the old code, unless that is for a loop. Frames that are in the
 * old code stay there. */
void nmethod_recompile(JNIEnv *jni, const struct nmethod *code, jobject method);

/* Discards just this version, and moves its frames to the interpreter: see white_box_deoptimize. */
void nmethod_deoptimize(JNIEnv *jni, const struct nmethod *code);
