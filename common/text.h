/* Keeps control characters in names from users or files from reaching a terminal. */
#pragma once

/* Replaces, in place, each byte of a control character (C0, DEL, C1) with '?'. */
void text_clean(char *text);
