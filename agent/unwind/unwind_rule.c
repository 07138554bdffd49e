/* libunwind's local interface is not safe in a signal handler, as it calls dl_iterate_phdr. So
 * libunwind is given a "remote" address space, in which the registers and the stack hold symbolic
 * values. The unwind rule is read from what one unw_step does to those values.
 *
 * A step takes the mutex of libunwind's object pool. libunwind blocks all signals while it holds
 * that mutex, so the interrupted thread cannot be the holder. */
#include "agent/unwind/unwind_rule.h"

#include "agent/arch/safe_fetch.h"
#include "agent/base/fault_guard.h"
#include "agent/base/log.h"
#include "agent/symbols/imports.h"
#include "agent/symbols/loaded_library.h"
#include "agent/unwind/bare_frames.h"
#include "agent/unwind/signing_marks.h"
#include "common/hash.h"
#include <errno.h>
#include <libunwind.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { CACHE_SIZE = 1 << 14, MAX_LOADS = 16, SYMBOL_SHIFT = 40, FIRST_SYMBOL = 0x1000 };

_Static_assert(sizeof(struct unwind_rule) == sizeof(uint64_t), "a rule is stored in one word");
_Static_assert(ARCH_PC <= 32, "a rule has five bits for any register but the pc");
_Static_assert((uint64_t)FIRST_SYMBOL << SYMBOL_SHIFT >> ARCH_ADDRESS_BITS > 1,
               "a symbolic value must not look like an address");

/* `check` is the key xor the rule. So a reader notices a torn entry, in any memory order. */
static struct { _Atomic uint64_t check, rule; } cache[CACHE_SIZE];

static unw_addr_space_t address_space;

/* libunwind exports this for its own ptrace and core dump libraries, but has no header for it. */
#define search_unwind_table UNW_OBJ(dwarf_search_unwind_table)
int search_unwind_table(unw_addr_space_t space, unw_word_t pc, unw_dyn_info_t *table,
                        unw_proc_info_t *info, int need_unwind_info, void *arg);

/* One call into libunwind. Each register has a symbol number, and after them each word that
 * libunwind loads from the stack. A symbolic value is the symbol's own base, far from any real
 * address, plus an offset. */
struct query {
    const struct module *module;
    uintptr_t pc;
    void *stack_top;
    void (*run)(void *query);
    uintptr_t function;
    bool has_searched, is_guess;
    struct signing_marks marks;
    unsigned load_count;
    uint64_t loaded_from[MAX_LOADS];
    struct unwind_rule rule;
};

static uint64_t value_of(unsigned symbol) {
    return (uint64_t)(FIRST_SYMBOL + symbol) << SYMBOL_SHIFT;
}

static unsigned symbol_in(uint64_t value) {
    return (unsigned)((value + (UINT64_C(1) << (SYMBOL_SHIFT - 1))) >> SYMBOL_SHIFT) - FIRST_SYMBOL;
}

static int64_t offset_in(uint64_t value) { return (int64_t)(value - value_of(symbol_in(value))); }

/* The symbolic address that a value was loaded from, or 0 if it was not loaded. */
static uint64_t source_of(const struct query *query, uint64_t value) {
    unsigned load = symbol_in(value) - ARCH_REGISTERS;
    return load < query->load_count ? query->loaded_from[load] : 0;
}

static int access_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write,
                         void *arg) {
    (void)space;
    struct query *query = arg;
    if (!write && address >= query->module->low && address < query->module->high) {
        /* On arm64, libunwind answers any failure with a guess, for which it looks at the code. */
        query->is_guess |= query->has_searched && address == query->pc;
        *value = signing_marks_hide(&query->marks, address, safe_fetch(address));
        return 0;
    }
    if (write || query->load_count == MAX_LOADS)
        return -UNW_EINVAL;
    *value = value_of(ARCH_REGISTERS + query->load_count);
    query->loaded_from[query->load_count++] = address;
    return 0;
}

static int access_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value,
                           int write, void *arg) {
    (void)space;
    if (write || number < 0 || number >= ARCH_REGISTERS)
        return -UNW_EBADREG;
    *value = number == ARCH_PC ? ((struct query *)arg)->pc : value_of((unsigned)number);
    return 0;
}

/* Never returns UNW_ENOINFO, on which libunwind would guess at the frame. */
static int find_procedure(unw_addr_space_t space, unw_word_t pc, unw_proc_info_t *info,
                          int need_unwind_info, void *arg) {
    /* .eh_frame_hdr as linkers write it: version 1, then the encodings of a 4-byte pointer, a
     * 4-byte count and a table of pairs of 4-byte offsets. */
    enum { USUAL_HEADER = 0x3b031b01, COUNT_AT = 8, TABLE_AT = 12 };
    struct query *query = arg;
    const struct module *module = query->module;
    query->has_searched = true;
    if (!module->unwind_index || safe_fetch32(module->unwind_index) != USUAL_HEADER ||
        pc < module->low || pc >= module->high)
        return -UNW_EINVAL;
    unw_dyn_info_t table = {
        .start_ip = module->low,
        .end_ip = module->high,
        .format = UNW_INFO_FORMAT_REMOTE_TABLE,
        .u.rti = {.segbase = module->unwind_index,
                  .table_len = safe_fetch32(module->unwind_index + COUNT_AT),
                  .table_data = module->unwind_index + TABLE_AT},
    };
    if (search_unwind_table(space, pc, &table, info, need_unwind_info, arg))
        return -UNW_EINVAL;
    if (ARCH_CFA_SIGNING_OPCODE && need_unwind_info && info->unwind_info) {
        /* libunwind's struct dwarf_cie_info begins with the bounds of the CIE's instructions, and
         * then those of the FDE's. */
        const unw_word_t *bounds = info->unwind_info;
        query->marks = signing_marks_begin(bounds[2], bounds[3]);
    }
    return 0;
}

static void release_procedure(unw_addr_space_t space, unw_proc_info_t *info, void *arg) {
    (void)space, (void)info, (void)arg;
}

static int no_dynamic_info(unw_addr_space_t space, unw_word_t *address, void *arg) {
    (void)space, (void)arg;
    *address = 0;
    return -UNW_ENOINFO;
}

static bool describe_sp(const struct query *query, uint64_t sp, struct unwind_rule *rule) {
    uint64_t source = source_of(query, sp), base = source ? source : sp;
    int64_t addend = source ? offset_in(sp) : 0;
    rule->indirect = source != 0;
    rule->addend = addend & UINT8_MAX;
    rule->base = symbol_in(base) % ARCH_REGISTERS;
    rule->offset = (int32_t)offset_in(base);
    return symbol_in(base) < ARCH_PC && rule->addend == addend && rule->offset == offset_in(base);
}

static bool describe_fp(const struct query *query, uint64_t sp, uint64_t fp,
                        struct unwind_rule *rule) {
    uint64_t source = source_of(query, fp);
    if (!source)
        return fp == value_of(ARCH_FP);
    rule->fp = symbol_in(source) == symbol_in(sp) ? FP_SAVED_AT_SP : FP_SAVED_AT_FP;
    int64_t offset = (int64_t)(source - (rule->fp == FP_SAVED_AT_SP ? sp : value_of(ARCH_FP)));
    rule->fp_words = (int16_t)(offset / (int64_t)sizeof(uintptr_t));
    return rule->fp_words * (int64_t)sizeof(uintptr_t) == offset;
}

static void derive_rule(void *arg) {
    struct query *query = arg;
    unw_cursor_t cursor;
    unw_word_t pc, sp, fp;
    int stepped = unw_init_remote(&cursor, address_space, query) ? -1 : unw_step(&cursor);
    if (query->is_guess)
        return;
    if (stepped == 0)
        query->rule.kind = RULE_ROOT;
    if (stepped <= 0 || unw_get_reg(&cursor, UNW_REG_IP, &pc) ||
        unw_get_reg(&cursor, UNW_REG_SP, &sp) || unw_get_reg(&cursor, ARCH_FP, &fp))
        return;
    struct unwind_rule rule = {.kind = RULE_STEP};
    uint64_t pc_source = source_of(query, pc);
    int return_place = arch_encode_return_place(pc_source ? pc_source : symbol_in(pc), sp);
    rule.return_place = (unsigned)return_place;
    if (pc_source == value_of(ARCH_SP) + ARCH_SIGNAL_PC_SLOT && source_of(query, sp))
        query->rule.kind = RULE_SIGNAL;
    else if (return_place >= 0 && describe_sp(query, sp, &rule) &&
             describe_fp(query, sp, fp, &rule))
        query->rule = rule;
}

/* The thread's own stack may have little room left. */
static void run_on_spare_stack(void *arg) {
    struct query *query = arg;
    arch_call_on_stack(query->run, query, query->stack_top);
}

static void find_function_start(void *arg) {
    struct query *query = arg;
    unw_proc_info_t info;
    if (find_procedure(address_space, query->pc, &info, 0, query) == 0)
        query->function = info.start_ip;
}

uintptr_t unwind_rule_function_start(const struct module *module, uintptr_t pc, void *stack_top) {
    struct query query = {module, pc, stack_top, find_function_start, .function = 0};
    return address_space && fault_guard_run(run_on_spare_stack, &query) ? query.function : 0;
}

struct unwind_rule unwind_rule_for(const struct module *module, uintptr_t pc, void *stack_top) {
    uint64_t key = (uint64_t)module->id << 32 | (uint32_t)(pc - module->low);
    size_t at = hash_word(0, key) % CACHE_SIZE;
    uint64_t word = atomic_load_explicit(&cache[at].rule, memory_order_relaxed);
    struct unwind_rule rule;
    if ((atomic_load_explicit(&cache[at].check, memory_order_relaxed) ^ word) == key) {
        memcpy(&rule, &word, sizeof rule);
        return rule;
    }
    struct query query = {module, pc, stack_top, derive_rule, .rule.kind = RULE_NONE};
    if (address_space && fault_guard_run(run_on_spare_stack, &query)) {
        if (query.rule.kind == RULE_NONE && module->role == MODULE_STARTUP)
            query.rule.kind = bare_frames_classify(pc);
        memcpy(&word, &query.rule, sizeof word);
        atomic_store_explicit(&cache[at].rule, word, memory_order_relaxed);
        atomic_store_explicit(&cache[at].check, key ^ word, memory_order_relaxed);
    }
    return query.rule;
}

void unwind_rule_forget_all(void) {
    for (size_t i = 0; i < CACHE_SIZE; i++)
        if (cache[i].rule)
            cache[i].rule = cache[i].check = 0;
}

/* When libunwind initialises itself, it prepares to validate local addresses, which we do not need.
 * It calls mincore, for which systemd's seccomp filter kills the process, and opens a pipe that it
 * never closes. So both calls are made to fail, for that moment and on this thread alone. */
static _Thread_local bool is_initialising;

static int mincore_unless_initialising(void *start, size_t size, unsigned char *pages) {
    errno = ENOSYS;
    return is_initialising ? -1 : (int)syscall(SYS_mincore, start, size, pages);
}

static int pipe_unless_initialising(int fds[2], int flags) {
    errno = ENOSYS;
    return is_initialising ? -1 : (int)syscall(SYS_pipe2, fds, flags);
}

/* Triggers libunwind's lazy initialisation now, so that it never happens in a signal handler. */
static void initialise(unw_addr_space_t space) {
    void *handle = loaded_library_at((const void *)unw_step); /* As a rule, the agent itself. */
    void *its_mincore = imports_exchange(handle, "mincore", (void *)mincore_unless_initialising);
    void *its_pipe = imports_exchange(handle, "pipe2", (void *)pipe_unless_initialising);
    is_initialising = true;
    unw_set_caching_policy(space, UNW_CACHE_NONE);
    is_initialising = false;
    if (its_mincore)
        imports_exchange(handle, "mincore", its_mincore);
    if (its_pipe)
        imports_exchange(handle, "pipe2", its_pipe);
}

void unwind_rule_prepare(void) {
    unw_accessors_t accessors = {.find_proc_info = find_procedure,
                                 .put_unwind_info = release_procedure,
                                 .get_dyn_info_list_addr = no_dynamic_info,
                                 .access_mem = access_memory,
                                 .access_reg = access_register};
    if (address_space)
        return;
    address_space = unw_create_addr_space(&accessors, 0);
    if (address_space)
        initialise(address_space);
    else
        LOG_WARNING_ONCE("the JVM is out of memory, so native stacks will lack frames");
}
