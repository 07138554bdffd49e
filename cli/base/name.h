/* Makes a name from a file safe to print in any format. */
#pragma once

/* Leaves valid UTF-8 on one line, in place. Joins the surrogate pairs of the JVM's modified UTF-8,
 * and puts '?' for each invalid byte and for each character that breaks a line, acts on a
 * terminal or reverses the direction of text. */
void name_clean(char *name);

/* The main class or jar of a JVM's command: drops the arguments, in place, and a jar's folder. */
const char *name_of_main(char *command);

void name_replace(char *name, char old, char replacement);
