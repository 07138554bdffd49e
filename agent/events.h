/* Passes the JVMTI events of a recording on to those who need them. */
#pragma once
#include <jvmti.h>
#include <stdbool.h>

/* Once JVMTI is connected. Also enables the two events of the JVM's life. */
void events_connect(jvmtiEventVMInit on_init, jvmtiEventVMDeath on_death);

void events_enable(bool enabled);
