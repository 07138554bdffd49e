/* `sampler report`: prints the text report of recordings. */
#include "cli/commands/commands.h"
#include "cli/formats/convert.h"

enum exit_status report_command(const struct args *args, struct error *err) {
    return convert_files(&args->convert, args->operands, args->operand_count, err);
}
