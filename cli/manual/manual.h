/* The man page and the completion script, made from the tables that drive --help. */
#pragma once
#include <stdio.h>

void manual_print(FILE *out);
void completion_print(FILE *out);
