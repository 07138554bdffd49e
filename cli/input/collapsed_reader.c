#include "cli/input/collapsed_reader.h"

#include "cli/base/progress.h"
#include "cli/input/frame_text.h"
#include "cli/input/text_lines.h"
#include "cli/jfr/parse/limits.h"
#include "common/ascii.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"

/* Output that was saved from a terminal has a few lines around the stacks. */
enum { FEW_LINES = 5 };

struct line {
    enum { LINE_EMPTY, LINE_STACK, LINE_OTHER } kind; /* A comment is empty. */
    char *stack, *number;                             /* Of LINE_STACK. */
};

static bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }

static size_t trim_end(char *text) {
    size_t size = strlen(text);
    while (size && is_blank(text[size - 1]))
        text[--size] = '\0';
    return size;
}

/* Returns the last word if blanks precede it and it is written like a number of any sort. */
static char *last_number(char *text) {
    char *word = text + trim_end(text);
    while (word > text && !is_blank(word[-1]))
        word--;
    const char *digits = word + (*word == '-' || *word == '+');
    return word > text && ascii_is_digit(*digits) &&
                   !digits[strspn(digits, ASCII_DIGITS ".,'_eE+-")]
               ? word
               : NULL;
}

static struct line split(char *text) {
    char *start = text + strspn(text, BLANKS);
    if (!*start || *start == '#')
        return (struct line){.kind = LINE_EMPTY};
    char *number = last_number(text);
    if (!number)
        return (struct line){.kind = LINE_OTHER};
    number[-1] = '\0';
    return (struct line){LINE_STACK, text, number};
}

bool collapsed_reader_accepts(const uint8_t *start, size_t count) {
    if (text_lines_is_utf16(start, count))
        return true;
    char text[IMPORT_START_BYTES + 1];
    if (count > IMPORT_START_BYTES || memchr(start, '\0', count))
        return false;
    snprintf(text, sizeof text, "%.*s", (int)count, (const char *)start);
    size_t lines[LINE_OTHER + 1] = {0};
    for (char *rest = text; rest;) {
        char *line = strsep(&rest, "\r\n");
        if (rest || count < IMPORT_START_BYTES)
            lines[split(line).kind]++;
        else /* The line goes on, and so may a long comment before the stacks. */
            lines[LINE_STACK] += strchr(line, ';') || (!lines[LINE_OTHER] && strchr(text, '#'));
    }
    return lines[LINE_STACK] && lines[LINE_OTHER] <= FEW_LINES + lines[LINE_STACK];
}

struct reader {
    const struct import *import;
    struct profile *profile;
    uint32_t jvm;
    struct sample blank; /* What all samples have in common. */
    struct keyed_table
        frames[2]; /* From a frame's text to its number plus one. [1] is for classes. */
    struct buffer stack;
    uint64_t stacks, others, first_other;
    uint64_t with_two_numbers;
    uint64_t total;
};

static uint32_t add_frame(struct reader *reader, const char *text, size_t size, bool may_be_class) {
    struct keyed_table *table = &reader->frames[may_be_class];
    size = size < LIMIT_NAME_BYTES ? size : LIMIT_NAME_BYTES;
    uint32_t number = keyed_add(table, text, size, &(uint32_t){0}, sizeof number);
    if (keyed_failed(table))
        return 0;
    uint32_t *known = (uint32_t *)table->rows.data + number;
    if (!*known)
        *known = profile_add_frame(reader->profile,
                                   frame_text_parse(reader->profile, text, size,
                                                    may_be_class ? HINT_CLASS : HINT_NONE)) +
                 1;
    return *known - 1;
}

/* Reads a root frame such as [main tid=42]. The frame stays, unless --by thread will add it again;
 * for a diff, it loses the tid. Returns the stack to use. */
static char *read_thread(struct reader *reader, char *stack, struct thread *thread) {
    static const char key[] = " tid=";
    size_t size = strcspn(stack, ";");
    char *mark = *stack == '[' ? memmem(stack, size, key, strlen(key)) : NULL;
    char *digits = mark ? mark + strlen(key) : NULL, *end = stack + size - 1;
    if (!mark || digits + strspn(digits, ASCII_DIGITS) != end || *end != ']')
        return stack;
    *mark = '\0';
    if (mark - stack > LIMIT_NAME_BYTES) {
        *mark = ' ';
        return stack;
    }
    thread->name = profile_add_name(reader->profile, stack + 1);
    thread->id = strtoull(digits, NULL, 10);
    *mark = ' ';
    if (reader->profile->keeps_mounted)
        return end + 1;
    if (reader->profile->detail.stable_names)
        return memmove(end - (mark - stack), stack, (size_t)(mark - stack));
    return stack;
}

static uint32_t add_stack(struct reader *reader, char *text) {
    struct profile *profile = reader->profile;
    struct buffer *stack = &reader->stack;
    buffer_clear(stack);
    bool is_event = !view_is_time(profile->selection.view);
    for (size_t left = strlen(text) + 1; left > 0;) {
        char *joint = memrchr(text, ';', left - 1), *name = joint ? joint + 1 : text;
        text[left - 1] = '\0';
        left = (size_t)(name - text);
        name += strspn(name, BLANKS);
        size_t size = trim_end(name);
        if (!size)
            continue;
        bool is_too_deep = stack->size / sizeof(uint32_t) == LIMIT_FRAMES;
        uint32_t frame = is_too_deep ? profile_add_marker(profile, "[truncated]")
                                     : add_frame(reader, name, size, is_event && !stack->size);
        buffer_append(stack, &frame, sizeof frame);
        left = is_too_deep ? 0 : left;
    }
    if (!stack->size)
        buffer_append(stack, &(uint32_t){profile_add_marker(profile, "[incomplete: no stack]")},
                      sizeof(uint32_t));
    profile->scratch.failed |=
        stack->failed || keyed_failed(&reader->frames[0]) || keyed_failed(&reader->frames[1]);
    return profile_failed(profile) ? 0
                                   : profile_add_stack(profile, (const uint32_t *)stack->data,
                                                       stack->size / sizeof(uint32_t));
}

/* Takes 17, and 17.0. Anything else would be a guess: 1.234 and 1,234 can each mean two things. */
static bool parse_count(const char *text, uint64_t *count) {
    char *end;
    *count = strtoull(text, &end, 10);
    size_t zeros = *end == '.' ? strspn(end + 1, "0") : 0;
    return *text != '-' && (!*end || (zeros && zeros != 3 && !end[1 + zeros]));
}

static bool read_line(struct reader *reader, struct line line, uint64_t number) {
    struct profile *profile = reader->profile;
    struct sample sample = reader->blank;
    if (!parse_count(line.number, &sample.amount.counted))
        return error_set(reader->import->err,
                         "line %" PRIu64 ": %.40s is not a count; write a whole number that is not "
                         "negative, with digits only",
                         number, line.number);
    if ((reader->total = saturating_add(reader->total, sample.amount.counted)) > INT64_MAX)
        return error_set(reader->import->err,
                         "line %" PRIu64 ": %.40s takes the total over the limit of 2^63; divide "
                         "the counts",
                         number, line.number);
    reader->stacks++;
    reader->with_two_numbers += last_number(line.stack) != NULL;
    if (!sample.amount.counted || !reader->jvm)
        return true;
    struct thread thread = {reader->jvm - 1, profile_add_name(profile, IMPORT_NO_THREAD), 0};
    sample.key.stack =
        add_stack(reader, read_thread(reader, line.stack + strspn(line.stack, BLANKS), &thread));
    sample.key.thread = profile_add_thread(profile, thread);
    const struct selection *selection = &profile->selection;
    import_add_sample(
        reader->import, &sample,
        selection_has_thread(selection, profile_name(profile, thread.name), thread.id) &&
            selection_has_context(selection, "", "") && selection_has_target(selection, ""));
    return true;
}

static bool refuse_other_text(const struct reader *reader) {
    return error_set(reader->import->err,
                     "is not a JFR recording, pprof or collapsed stacks: line %" PRIu64
                     " does not end in a count; write each line like main;work 17",
                     reader->first_other ? reader->first_other : 1);
}

static bool read_lines(struct reader *reader, struct text_lines *lines) {
    enum { MANY_LINES = 100, STACKS_FOR_EACH_OTHER = 10 };
    const struct import *import = reader->import;
    for (char *text; !profile_failed(reader->profile) && (text = text_lines_next(lines));) {
        struct line line = split(text);
        if (line.kind == LINE_STACK && !read_line(reader, line, lines->number))
            return false;
        if (line.kind == LINE_OTHER && !reader->others++)
            reader->first_other = lines->number;
        if (reader->others > MANY_LINES + reader->stacks)
            return refuse_other_text(reader);
        if (lines->number % MANY_LINES == 0)
            progress_step((uint64_t)ftello(import->file), import->size);
    }
    if (*lines->error.text)
        return error_set(import->err, "%s", lines->error.text);
    if (!reader->stacks || reader->others > FEW_LINES + reader->stacks / STACKS_FOR_EACH_OTHER)
        return refuse_other_text(reader);
    if (reader->with_two_numbers == reader->stacks)
        return error_set(import->err, "has two counts on each line, as a comparison has; give "
                                      "sampler diff the two files that it was made from");
    if (reader->others)
        import_warn(import, "left out line %" PRIu64 ", which does not end in a count",
                    reader->first_other);
    if (reader->others > 1)
        error_set(import->warning, "%s, and %" PRIu64 " more like it", import->warning->text,
                  reader->others - 1);
    return true;
}

bool collapsed_reader_read(const struct import *import) {
    struct profile *profile = import->profile;
    if (profile->selection.state)
        return error_set(import->err, "collapsed stacks have no thread states; leave --state out");
    struct reader reader = {.import = import,
                            .profile = profile,
                            .jvm = import_add_process(import, 0, (struct range){0}),
                            .blank.key = {.activity = import_activity(profile->selection.view),
                                          .state = STATE_UNRECORDED,
                                          .vm_tag = profile_add_name(profile, "unknown")}};
    profile->imported.has_bare_counts |= reader.jvm != 0;
    struct text_lines lines;
    text_lines_open(&lines, import->file);
    bool done = read_lines(&reader, &lines);
    text_lines_close(&lines);
    keyed_free(&reader.frames[0]);
    keyed_free(&reader.frames[1]);
    buffer_free(&reader.stack);
    return done;
}
