/* Passes the JVMTI events of a recording on to those who need them. */
#pragma once
#include <jvmti.h>
#include <stdbool.h>

/* Once JVMTI is connected. Also enables the two events of the JVM's life. */
void jvmti_events_connect(jvmtiEventVMInit on_init, jvmtiEventVMDeath on_death);

void jvmti_events_enable(bool enabled);
