#include "agent/hotspot/default_position.h"

#include "agent/arch/arch.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/method_code.h"
#include "agent/hotspot/scope.h"

/* The JVM keeps no record of the default. It shows by alternating with all other positions: it is
 * about every third, and comes before calls that it has nothing to do with. An intrinsic also has
 * a call's position and can be as frequent, but only in its own stretch of code. */
enum { FIRST_AFFECTED_JAVA = 12, RECORDS_TO_COUNT = 64 };

/* Whether the scope is that of at least so many of the records near `index`, and such a share. */
static bool is_frequent(const struct scope_records *records, unsigned index, uint32_t scope,
                        unsigned fewest, unsigned percent) {
    unsigned first = index > RECORDS_TO_COUNT / 2 ? index - RECORDS_TO_COUNT / 2 : 0;
    unsigned seen = 0, same = 0;
    for (unsigned i = first; i < records->count && seen < RECORDS_TO_COUNT; i++) {
        struct scope_record record = scope_record(records, i);
        seen += record.scope != 0;
        same += record.scope == scope;
    }
    return same >= fewest && same * 100 >= seen * percent;
}

/* C2 puts its calls for rare cases at the end of the code, and most methods have several. */
static bool precedes_calls(const struct scope_records *records, uint32_t scope) {
    unsigned calls = 0, preceded = 0;
    unsigned first = records->count > RECORDS_TO_COUNT ? records->count - RECORDS_TO_COUNT : 1;
    for (unsigned i = first; i < records->count; i++) {
        struct scope_record record = scope_record(records, i);
        if (record.scope && arch_call_target(record.pc)) {
            calls++;
            preceded += scope_record(records, i - 1).scope == scope;
        }
    }
    return preceded * 2 >= calls;
}

bool default_position_is_at(const struct blob *blob, uintptr_t pc) {
    struct scope scope = scope_at(blob, pc), rest = scope;
    uintptr_t method;
    int bci;
    if (vm.java_version < FIRST_AFFECTED_JAVA || code_is_c1(blob) ||
        !scope_next(&rest, &method, &bci) || !method_code_is_call(method, bci))
        return false;
    /* Equal positions share their debug information, unless they are a safepoint's. */
    struct scope_records records = scope_records(blob);
    unsigned index = scope_record_index(blob, pc);
    return is_frequent(&records, index, scope.next, 3, 20) &&
           (is_frequent(&records, index, scope.next, 8, 30) ||
            precedes_calls(&records, scope.next));
}
