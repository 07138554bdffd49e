#include "common/signals.h"

#include "common/ascii.h"
#include <signal.h>
#include <stdlib.h>

#define UNCATCHABLE "that signal cannot be caught"
#define FAULT "that signal reports faults to the JVM"
#define JVM "the JVM needs that signal"
#define JOB_CONTROL "job control needs that signal"
#define ROW(name, objection) \
    { #name, SIG##name, objection }

static const struct {
    const char *name;
    int number;
    const char *objection;
} signals[] = {
    ROW(HUP, JVM),          ROW(INT, JVM),          ROW(QUIT, JVM),         ROW(ILL, FAULT),
    ROW(TRAP, FAULT),       ROW(ABRT, FAULT),       ROW(BUS, FAULT),        ROW(FPE, FAULT),
    ROW(KILL, UNCATCHABLE), ROW(USR1, NULL),        ROW(SEGV, FAULT),       ROW(USR2, JVM),
    ROW(PIPE, JVM),         ROW(ALRM, NULL),        ROW(TERM, JVM),         ROW(STKFLT, NULL),
    ROW(CHLD, JVM),         ROW(CONT, JOB_CONTROL), ROW(STOP, UNCATCHABLE), ROW(TSTP, JOB_CONTROL),
    ROW(TTIN, JOB_CONTROL), ROW(TTOU, JOB_CONTROL), ROW(URG, NULL),         ROW(XCPU, NULL),
    ROW(XFSZ, JVM),         ROW(VTALRM, NULL),      ROW(PROF, NULL),        ROW(WINCH, NULL),
    ROW(IO, NULL),          ROW(POLL, NULL),        ROW(PWR, NULL),         ROW(SYS, NULL),
};
enum { SIGNAL_COUNT = sizeof signals / sizeof *signals };

/* Returns -1 unless the text is one or two digits. */
static int small_number(const char *text) {
    size_t digits = strspn(text, ASCII_DIGITS);
    return digits >= 1 && digits <= 2 && !text[digits] ? (int)strtol(text, NULL, 10) : -1;
}

static int real_time(const char *offset, int base, char sign) {
    int count = !*offset ? 0 : *offset == sign ? small_number(offset + 1) : -1;
    if (count < 0 || count > SIGRTMAX - SIGRTMIN)
        return 0;
    return sign == '+' ? base + count : base - count;
}

int signals_parse(const char *text) {
    int number = small_number(text);
    if (number >= 0)
        return number <= SIGRTMAX ? number : 0;
    const char *name = ascii_after(text, "SIG") ? text + 3 : text;
    if (ascii_after(name, "RTMIN"))
        return real_time(name + 5, SIGRTMIN, '+');
    if (ascii_after(name, "RTMAX"))
        return real_time(name + 5, SIGRTMAX, '-');
    for (int i = 0; i < SIGNAL_COUNT; i++)
        if (ascii_same(name, signals[i].name))
            return signals[i].number;
    return 0;
}

const char *signals_why_unusable(int number) {
    for (int i = 0; i < SIGNAL_COUNT; i++)
        if (signals[i].number == number)
            return signals[i].objection;
    if (number < 1 || number > SIGRTMAX)
        return "not a signal";
    if (number < SIGRTMIN)
        return "the C library needs that signal";
    return number == SIGRTMAX - 2 ? JVM : NULL; /* The JDK closes sockets with this one. */
}
