#include "agent/hotspot/event_log.h"

#include <string.h>

static const char OPERATION[] = "VM operation: ", FINISHED[] = " done";

static bool starts_with(const char *text, const char *prefix) {
    return *text == *prefix && strncmp(text, prefix, strlen(prefix)) == 0;
}

enum event_log_format event_log_classify(const char *format) {
    if (starts_with(format, "Executing") && strstr(format, OPERATION))
        return EVENT_LOG_OPERATION;
    if (starts_with(format, "Uncommon trap: reason="))
        return EVENT_LOG_TRAP;
    return starts_with(format, "DEOPT PACKING pc=") ? EVENT_LOG_DEOPT : EVENT_LOG_OTHER;
}

/* Copies what lies between `label` and `end`, or the end of the line. */
static void copy_between(const char *line, const char *label, const char *end,
                         char word[EVENT_LOG_WORD_SIZE]) {
    const char *found = strstr(line, label), *from = found ? found + strlen(label) : "";
    const char *to = strstr(from, end);
    size_t length = to ? (size_t)(to - from) : strlen(from);
    length = length < EVENT_LOG_WORD_SIZE ? length : EVENT_LOG_WORD_SIZE - 1;
    memcpy(word, from, length);
    word[length] = '\0';
}

/* The line is longer than that word. */
static bool is_finished(const char *line) {
    return strcmp(line + strlen(line) - strlen(FINISHED), FINISHED) == 0;
}

bool event_log_begins_collection(const char *line) {
    return (starts_with(line, "Pause Init Mark") || starts_with(line, "Pause Degenerated") ||
            starts_with(line, "Pause Full")) &&
           !is_finished(line);
}

bool event_log_ends_cleanup(const char *line) {
    return starts_with(line, "Concurrent cleanup") && is_finished(line);
}

/* As in "Executing safepoint VM operation: G1CollectFull (System.gc()) done". A nested or coalesced
 * operation runs within another's safepoint. So may one that the VM thread itself asks for, which
 * JDK 8 and 11 log with two spaces. */
bool event_log_read_operation(const char *line, char name[EVENT_LOG_WORD_SIZE]) {
    if (!starts_with(line, "Executing ") || starts_with(line, "Executing nested") ||
        starts_with(line, "Executing coalesced") || starts_with(line, "Executing  ") ||
        !strstr(line, OPERATION))
        return false;
    copy_between(is_finished(line) ? "" : line, OPERATION, " (", name);
    return true;
}

void event_log_read_trap(const char *line, char reason[EVENT_LOG_WORD_SIZE],
                         char action[EVENT_LOG_WORD_SIZE]) {
    copy_between(line, " reason=", " ", reason);
    copy_between(line, " action=", " ", action);
}
