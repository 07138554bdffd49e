/* Separates a JVM's main class or jar from its arguments, in the same way for the agent and the
 * tool. */
#pragma once
#include <stdbool.h>
#include <string.h>

/* Cuts the arguments off `sun.java.command`, in place. Spaces separate them, but the path of a jar
 * can have spaces too. */
static inline void java_command_cut_arguments(char *command) {
    char *jar = strstr(command, ".jar "), *space = strchr(command, ' ');
    size_t size = strlen(command), ending = strlen(".jar");
    /* A module's main class has a slash too. What follows a flag is no part of a path. */
    char *flag = strstr(command, " -");
    bool is_path = space && memchr(command, '/', (size_t)(space - command)) &&
                   (!flag || flag[2] == ' ' || (jar && jar < flag));
    if (is_path && jar)
        jar[ending] = '\0';
    else if (space && !(is_path && size > ending && strcmp(command + size - ending, ".jar") == 0))
        *space = '\0';
}
