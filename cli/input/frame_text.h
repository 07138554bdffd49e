/* Turns the name of a frame, as other formats write it, into the method that a recording of the
 * same code would give. So `diff` can match the two. */
#pragma once
#include "cli/profile/profile.h"

/* What a file says about a frame besides its name. */
enum frame_hint {
    HINT_NONE,
    HINT_NOT_JAVA,
    HINT_CLASS, /* It is a class if it looks like one: it is a leaf in a view of events. */
};

/* Returns a frame for profile_add_frame. Understands both java/lang/Thread.run and
 * java.lang.Thread.run, a line such as :42 after them, and async-profiler's suffixes such as _[j].
 */
struct frame frame_text_parse(struct profile *profile, const char *text, size_t size,
                              enum frame_hint hint);
