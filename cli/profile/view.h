/* A view chooses which samples a profile holds. */
#pragma once
#include <stdbool.h>

/* What a sample found its thread doing. */
enum activity {
    ACTIVITY_JAVA,
    ACTIVITY_NATIVE,
    ACTIVITY_RUNNING, /* In Java or native code: the recording does not say which. */
    ACTIVITY_IDLE,
    ACTIVITY_COUNT,
};

struct view {
    const char *name, *help;
    const char *title;   /* What its time is called. */
    const char *option;  /* The agent's option that records it. */
    unsigned activities; /* One bit for each. */
};

/* The first is the default. Ends with a row of zeros. */
extern const struct view views[];

static inline bool view_includes(const struct view *view, enum activity activity) {
    return view->activities >> activity & 1;
}
