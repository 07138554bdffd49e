/* What `doctor` has found, and the examinations that add to it. None changes the JVM. */
#pragma once
#include "cli/attach/mappings.h"
#include "cli/base/json.h"
#include "cli/client/target.h"

enum grade { GRADE_FINE, GRADE_LIMITS, GRADE_BLOCKS, GRADE_COUNT };

struct findings {
    json_object *rows; /* NULL to print each finding as text. */
    unsigned counts[GRADE_COUNT];
};

/* The text is worded as an error is: what holds and, unless that is fine, "; " and the remedy. */
__attribute__((format(printf, 4, 5))) void findings_add(struct findings *findings, enum grade grade,
                                                        const char *topic, const char *format, ...);

/* The agent's files, and the libraries that are loaded on demand. */
void examine_installation(struct findings *findings);

/* What the kernel allows the process: a JVM, or the tool in place of one that it would start. */
void examine_system(struct findings *findings, const struct process *process);

void examine_jvm(struct findings *findings, struct target *target, const struct mappings *mappings);

/* The libraries that the process has mapped, of those whose name matches the glob. */
void examine_symbols(struct findings *findings, const struct process *process, const char *glob);
