#include "cli/attach/launch.h"

#include "cli/attach/process_fs.h"
#include "common/ascii.h"
#include <stdio.h>

struct reading {
    const struct process *process;
    struct launch *launch;
    struct buffer environment;
};

#define EACH_WORD(word, list)                                                \
    for (const char *(word) = (const char *)(list)->data;                    \
         (list)->size && (word) < (const char *)(list)->data + (list)->size; \
         (word) += strlen(word) + 1)

static void add(struct buffer *list, const char *word) {
    buffer_append(list, word, strlen(word) + 1);
}

static const char *after(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

/* Splits text into words. Quotes keep spaces in a word. In a file, # starts a comment. */
static void split(struct buffer *list, const char *at, bool is_file) {
    while (*(at += strspn(at, ASCII_SPACES))) {
        if (is_file && *at == '#') {
            at += strcspn(at, "\n");
            continue;
        }
        for (char quote = 0; *at && (quote || !ascii_is_space(*at)); at++) {
            if (is_file && quote && *at == '\\' && at[1])
                buffer_append(list, ++at, 1);
            else if (quote ? *at == quote : *at == '"' || *at == '\'')
                quote = (char)(quote ? 0 : *at);
            else
                buffer_append(list, at, 1);
        }
        add(list, "");
    }
}

static void split_file(struct reading *reading, struct buffer *list, const char *path) {
    struct buffer text = {0};
    if (process_read_fd(process_fs_open(reading->process, path), &text))
        split(list, (const char *)text.data, true);
    else
        reading->launch->is_whole = false;
    buffer_free(&text);
}

static void split_variable(const struct reading *reading, struct buffer *list, const char *start) {
    EACH_WORD(entry, &reading->environment) {
        if (after(entry, start)) {
            split(list, after(entry, start), false);
            return;
        }
    }
}

static bool is_among(const char *word, const char *const *list) {
    while (*list && strcmp(word, *list) != 0)
        list++;
    return *list != NULL;
}

/* Handles one argument of the launcher. *is_value says that it is the value of the one before. */
static void take(struct launch *launch, struct buffer *options, const char *word, bool *is_value) {
    static const char *const with_values[] = {"-cp",
                                              "-classpath",
                                              "--class-path",
                                              "-p",
                                              "--module-path",
                                              "--upgrade-module-path",
                                              "--add-modules",
                                              "--limit-modules",
                                              "--add-reads",
                                              "--add-exports",
                                              "--add-opens",
                                              "--patch-module",
                                              "--enable-native-access",
                                              "--source",
                                              NULL};
    const char *main = after(word, "--module=");
    if (*launch->main)
        return;
    if (*is_value)
        *is_value = false;
    else if (main || *word != '-')
        snprintf(launch->main, sizeof launch->main, "%s", main ? main : word);
    else if (is_among(word, with_values))
        *is_value = true;
    else
        add(options, word);
}

static void read_arguments(struct reading *reading, const struct buffer *command,
                           struct buffer *options) {
    struct buffer words = {0}, filed = {0};
    size_t program_size = strlen((const char *)command->data) + 1;
    split_variable(reading, &words, "JDK_JAVA_OPTIONS=");
    if (command->size > program_size)
        buffer_append(&words, command->data + program_size, command->size - program_size + 1);
    bool is_value = false;
    EACH_WORD(word, &words) {
        buffer_clear(&filed);
        if (*word == '@' && word[1] != '@' && !*reading->launch->main)
            split_file(reading, &filed, word + 1);
        else
            add(&filed, word);
        EACH_WORD(argument, &filed)
        take(reading->launch, options, argument, &is_value);
    }
    reading->launch->is_whole &= !words.failed && !filed.failed;
    buffer_free(&words);
    buffer_free(&filed);
}

/* Replaces -XX:VMOptionsFile by its contents. A -XX:Flags file has the lowest priority, and lists
 * its flags without the -XX: prefix. */
static void expand_files(struct reading *reading, const struct buffer *options) {
    struct buffer *all = &reading->launch->options, later = {0};
    EACH_WORD(option, options) {
        if (after(option, "-XX:VMOptionsFile="))
            split_file(reading, &later, after(option, "-XX:VMOptionsFile="));
        else
            add(&later, option);
    }
    EACH_WORD(option, &later) {
        if (after(option, "-XX:Flags="))
            split_file(reading, all, after(option, "-XX:Flags="));
    }
    buffer_append(all, later.data, later.size);
    reading->launch->is_whole &= !later.failed && !all->failed;
    buffer_free(&later);
}

void launch_read(const struct process *process, struct launch *launch) {
    *launch = (struct launch){0};
    struct reading reading = {.process = process, .launch = launch};
    struct buffer command = {0}, options = {0};
    const char *program = process_read(process, "cmdline", &command) ? (char *)command.data : "";
    program = strrchr(program, '/') ? strrchr(program, '/') + 1 : program;
    bool is_java = strcmp(program, "java") == 0;
    launch->is_whole = process_read(process, "environ", &reading.environment) && is_java;
    split_variable(&reading, &options, "JAVA_TOOL_OPTIONS=");
    if (is_java)
        read_arguments(&reading, &command, &options);
    split_variable(&reading, &options, "_JAVA_OPTIONS=");
    launch->is_whole &= !options.failed;
    expand_files(&reading, &options);
    if (!*launch->main)
        snprintf(launch->main, sizeof launch->main, "%s", program);
    buffer_free(&reading.environment);
    buffer_free(&command);
    buffer_free(&options);
}

void launch_free(struct launch *launch) { buffer_free(&launch->options); }

enum vm_flag launch_flag(const struct launch *launch, const char *name, enum vm_flag preset) {
    enum vm_flag value = launch->is_whole ? preset : VM_FLAG_UNKNOWN;
    EACH_WORD(option, &launch->options) {
        const char *sign = after(option, "-XX:") ? after(option, "-XX:") : option;
        if (strcmp(option, "-Xrs") == 0)
            sign = "+ReduceSignalUsage";
        if ((*sign == '+' || *sign == '-') && strcmp(sign + 1, name) == 0)
            value = *sign == '+' ? VM_FLAG_ON : VM_FLAG_OFF;
    }
    /* An option that we could not read might change the default. We assume that it does not undo
     * another value that we did read. */
    return value == preset && !launch->is_whole ? VM_FLAG_UNKNOWN : value;
}

const char *launch_agent(const struct launch *launch) {
    EACH_WORD(option, &launch->options) {
        if ((after(option, "-agent") || after(option, "-Xrun")) &&
            memmem(option, strcspn(option, "="), "sampler", strlen("sampler")))
            return option;
    }
    return NULL;
}
