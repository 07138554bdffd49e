/* Under ThreadSanitizer, the agent's threads keep the process's descriptor table. In a private one,
 * a report would not reach standard error, and two files could have the same number. */
int run_with_shared_table(void *(*run)(void *),
                          void *argument) __asm__("__wrap_descriptor_table_run_private");

int run_with_shared_table(void *(*run)(void *), void *argument) {
    run(argument);
    return 0;
}
