/* The findings of `sampler doctor`, and the checks that add to them. No check changes the JVM. */
#pragma once
#include "cli/attach/mappings.h"
#include "cli/base/json.h"
#include "cli/client/target.h"

enum grade { GRADE_FINE, GRADE_LIMITS, GRADE_BLOCKS, GRADE_COUNT };

struct findings {
    json_object *rows; /* An array to collect them in; or NULL to print each as text. */
    unsigned counts[GRADE_COUNT];
};

/* Word the text as an error: the fact and, unless the grade is GRADE_FINE, "; " and the remedy. */
__attribute__((format(printf, 4, 5))) void findings_add(struct findings *findings, enum grade grade,
                                                        const char *topic, const char *format, ...);

/* Checks that the agent is installed. */
void examine_installation(struct findings *findings);

/* Checks what the kernel allows the process. Pass the JVM, or else the tool's own process, whose
 * limits a JVM started here would inherit. */
void examine_system(struct findings *findings, const struct process *process);

void examine_jvm(struct findings *findings, struct target *target, const struct mappings *mappings);

/* Checks for symbols in each mapped library whose name matches the glob. */
void examine_symbols(struct findings *findings, const struct process *process, const char *glob);
