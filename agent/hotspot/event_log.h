/* Understands the lines that HotSpot formats for its own logs of recent events, which a crash
 * report prints (utilities/events.hpp). -XX:-LogEvents turns those off. All are signal-safe. */
#pragma once
#include <stdbool.h>

enum { EVENT_LOG_WORD_SIZE = 48 };

/* What a printf format is for. */
enum event_log_format {
    EVENT_LOG_OTHER,
    EVENT_LOG_OPERATION, /* Only the VM thread uses it. */
    EVENT_LOG_TRAP,      /* Compiled code has met a case that it left out. */
    EVENT_LOG_DEOPT,     /* A compiled frame is replaced, after a trap or for any other reason. */
};

enum event_log_format event_log_classify(const char *format);

/* Whether the line says that the VM thread is about to begin a VM operation or has finished one,
 * and so is outside any safepoint. Sets `name` to the operation, or to "" if it is finished. */
bool event_log_read_operation(const char *line, char name[EVENT_LOG_WORD_SIZE]);

/* Whether the VM thread's line tells of the first pause of one of Shenandoah's collections. */
bool event_log_begins_collection(const char *line);

/* Whether any thread's line says that Shenandoah has just freed regions. */
bool event_log_ends_cleanup(const char *line);

/* The reason and the action in the line of an EVENT_LOG_TRAP; "" if they are missing. */
void event_log_read_trap(const char *line, char reason[EVENT_LOG_WORD_SIZE],
                         char action[EVENT_LOG_WORD_SIZE]);
