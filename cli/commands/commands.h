/* The tool's commands. To add one, give it a file here, a line below and a row in commands.c. */
#pragma once
#include "cli/args/command.h"

/* Runs a whole command line, prints any error, and returns the exit status. */
enum exit_status command_main(int argc, char **argv);

/* Each gets arguments that have passed operands_check. It prints its own warnings, and sets *err
 * unless it returns STATUS_DONE. */
enum exit_status calls_command(const struct args *args, struct error *err);
enum exit_status convert_command(const struct args *args, struct error *err);
enum exit_status counters_command(const struct args *args, struct error *err);
enum exit_status diff_command(const struct args *args, struct error *err);
enum exit_status doctor_command(const struct args *args, struct error *err);
enum exit_status dump_command(const struct args *args, struct error *err);
enum exit_status ps_command(const struct args *args, struct error *err);
enum exit_status push_command(const struct args *args, struct error *err);
enum exit_status record_command(const struct args *args, struct error *err);
enum exit_status report_command(const struct args *args, struct error *err);
enum exit_status run_command(const struct args *args, struct error *err);
enum exit_status set_command(const struct args *args, struct error *err);
enum exit_status start_command(const struct args *args, struct error *err);
enum exit_status status_command(const struct args *args, struct error *err);
enum exit_status stop_command(const struct args *args, struct error *err);
enum exit_status stream_command(const struct args *args, struct error *err);
enum exit_status top_command(const struct args *args, struct error *err);
