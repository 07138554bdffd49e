/* `sampler diff`: compares two recordings. */
#include "cli/commands/commands.h"
#include "cli/formats/compare.h"
#include <string.h>

static bool check_args(const struct args *args, struct conversion *conversion, struct error *err) {
    if (args->operand_count != 2)
        return error_set(err,
                         "diff: needs two recordings, not %zu; use sampler diff BEFORE AFTER, "
                         "with a folder for several on one side",
                         args->operand_count);
    if (strcmp(args->operands[0], "-") == 0 && strcmp(args->operands[1], "-") == 0)
        return error_set(err, "-: can be only one of the two; name a file for the other");
    if (!convert_choose(conversion, &args->convert, diff_formats, err))
        return false;
    if (args->json && conversion->format != diff_json_format)
        return error_set(err, "--json: the output's format is %s; leave one of them out",
                         conversion->format->name);
    return !args->convert.layout.is_reversed || conversion->format->traits & WANTS_FORWARD ||
           error_set(err, "--reverse: a table of methods has no stacks; add -o FILE.html");
}

enum exit_status diff_command(const struct args *args, struct error *err) {
    struct args adjusted = *args;
    const char *output = args->convert.output;
    if (args->json && !args->convert.format && (!output || strcmp(output, "-") == 0))
        adjusted.convert.format = diff_json_format;
    struct conversion conversion;
    if (!check_args(&adjusted, &conversion, err))
        return STATUS_BAD_USAGE;
    return compare_files(&conversion, args->operands, args->normalize, args->fail_above, err);
}
