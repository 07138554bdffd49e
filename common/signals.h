/* Signals by name, and which of them a sampler may take from a JVM. */
#pragma once

/* Takes `27`, `PROF`, `SIGPROF` or `SIGRTMIN+3`, in any letter case. Returns 0 for no signal. */
int signals_parse(const char *text);

/* Why the signal cannot carry samples, as a constant phrase; NULL if it can. */
const char *signals_objection(int number);
