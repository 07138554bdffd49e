/* Passes JVMTI events on to the modules that need them. */
#pragma once
#include <jvmti.h>
#include <stdbool.h>

/* Call this once, when there is a JVMTI environment. Sets all callbacks, and enables VMInit and
 * VMDeath. */
void jvmti_events_connect(jvmtiEventVMInit on_init, jvmtiEventVMDeath on_death);

void jvmti_events_enable(bool enabled);

/* The callbacks that are the agent's own, and no source's. */
jvmtiEventCallbacks jvmti_events_own(jvmtiEventVMInit on_init, jvmtiEventVMDeath on_death);
