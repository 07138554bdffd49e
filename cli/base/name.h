/* Makes a name from a file safe to print in any format. */
#pragma once

/* Turns the name, in place, into valid UTF-8 on one line. Joins the surrogate pairs of the JVM's
 * modified UTF-8. Puts '?' for each invalid byte, and for each character that breaks a line,
 * controls a terminal or reverses the direction of text. */
void name_clean(char *name);

/* Returns the main class or jar of a JVM's command, without a jar's folder. Cuts the arguments off
 * in place. */
const char *name_of_main(char *command);

void name_replace(char *name, char old, char replacement);
