/* Prints words for a POSIX shell. */
#pragma once
#include <stdio.h>

/* Quotes the word if it needs that. What is not printable becomes '?', as in name_clean. */
void shell_print_word(FILE *out, const char *word);
