/* Signals by name, and which of them a sampler may take from a JVM. */
#pragma once

/* Parses `27`, `PROF`, `SIGPROF` or `SIGRTMIN+3`, in any letter case. Returns 0 if the text
 * names no signal. */
int signals_parse(const char *text);

/* Returns why the agent's timers cannot use the signal, as a constant phrase; or NULL if they
 * can. */
const char *signals_why_unusable(int number);
