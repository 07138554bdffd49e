/* `sampler report`: prints the report of recordings, as text or JSON. */
#include "cli/commands/commands.h"
#include "cli/formats/convert.h"

enum exit_status report_command(const struct args *args, struct error *err) {
    struct convert_options options = args->convert;
    options.format = args->json ? report_json_format : NULL;
    return convert_files(&options, args->operands, args->operand_count, err);
}
