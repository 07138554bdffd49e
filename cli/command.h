/* The tool's commands: one table drives dispatch and --help. */
#pragma once
#include "cli/flags.h"

/* `run` gives any other, as its command did. */
enum status { STATUS_DONE, STATUS_FAILED, STATUS_BAD_USAGE, STATUS_GREW, STATUS_LARGEST = 255 };

/* Runs a whole command line, prints any error, and returns the exit status. */
enum status command_main(int argc, char **argv);
