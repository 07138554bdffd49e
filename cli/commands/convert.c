/* `sampler convert`: writes recordings in another format. */
#include "cli/formats/convert.h"
#include "cli/commands/commands.h"

enum exit_status convert_command(const struct args *args, struct error *err) {
    if (args->convert.output)
        return convert_files(&args->convert, args->operands, args->operand_count, err);
    error_set(err, "convert: needs an output; add -o FILE.html, or --format collapsed -o -");
    return STATUS_BAD_USAGE;
}
