/* What a command line says about which samples to read, and how to write them out. */
#pragma once
#include "cli/base/timestamp.h"
#include "cli/formats/format.h"

/* The strings belong to the caller, and must outlive the struct. */
struct convert_options {
    struct selection selection; /* Without its range, which load_files derives from the next two. */
    struct time_arg from, to;
    bool has_view; /* --view was given. Otherwise selection.view is the default. */
    struct layout layout;
    struct detail detail;
    const char *debug_folder;    /* NULL unless given. */
    const char *output;          /* NULL unless given. */
    const struct format *format; /* NULL unless given. */
    bool portable;
    size_t top;               /* Rows in each table of a text report. */
    struct globs application; /* From --app. */
    bool shows_idle, shows_health;

    /* For the commands that findings suggest: the JVM as the user named it, and the command that
     * `run` ran. Each is NULL if there is none. */
    const char *jvm_operand;
    char *const *command;

    /* For messages: the name of the last flag given that selects or arranges samples, and of the
     * last that arranges them. Each is NULL if there was none. */
    const char *last_selecting_flag, *last_arranging_flag;
};
