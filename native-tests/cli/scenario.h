/* Describes what threads do for 10 s, and reports on that. */
#pragma once
#include "native-tests/cli/recording.h"
#include "native-tests/cli/tool.h"

/* Parts of stacks, as draft_stack takes them. */
#define THREAD "java/lang/Thread.run|"
#define EXECUTOR THREAD "java/util/concurrent/ThreadPoolExecutor.runWorker|"
#define REQUEST EXECUTOR "jakarta/servlet/http/HttpServlet.service|shop/Api.get@31|"
#define PARK "|java/util/concurrent/locks/LockSupport.park|jdk/internal/misc/Unsafe.park"
#define AWAIT "|java/util/concurrent/locks/AbstractQueuedSynchronizer$ConditionObject.await" PARK
#define TAKE "|java/util/concurrent/LinkedBlockingQueue.take" AWAIT
#define NO_TASK EXECUTOR "java/util/concurrent/ThreadPoolExecutor.getTask" TAKE
#define READ "|sun/nio/ch/NioSocketImpl.read|sun/nio/ch/Net.poll|libc.so.6:poll"
#define SLEEP "|java/lang/Thread.sleep"

/* Each of the threads NAME-1, NAME-2 and so on is in the stack for `each` ms out of `every`. */
struct habit {
    const char *name, *stack;
    enum thread_state state;
    unsigned threads, each, every, offset; /* One thread, all the time, unless given. */
};

extern struct draft scenario;

/* cmocka's set-up and tear-down of a test. */
int scenario_begin(void **state);
int scenario_end(void **state);
#define scenario_test(name) cmocka_unit_test_setup_teardown(name, scenario_begin, scenario_end)

void scenario_add(struct habit habit);

/* The output of `sampler report a.jfr` with these flags. */
const char *scenario_report(const char *flags);

/* The same, with each run of spaces and line breaks as one space. */
const char *scenario_prose(const char *flags);
