/* The rules about threads that are ready to run, but get no CPU. */
#include "cli/analysis/cpu_load_text.h"
#include "cli/analysis/findings/phrases.h"

static uint64_t cpu_waits_of(const struct context *context, uint32_t jvm) {
    const struct thread *threads = profile_threads(context->profile, NULL);
    uint64_t sum = 0;
    for (size_t row = 0; row < context->row_count; row++)
        if (row_waits_for_cpu(context, row) && threads[context->rows[row].key.thread].jvm == jvm)
            sum = saturating_add(sum, context->rows[row].amount.weight);
    return sum;
}

/* A JVM that uses up its quota in most periods would get no more on an idle machine. */
static bool is_quota_the_cause(const struct cpu_load *load) {
    uint64_t throttled =
        cpu_load_has_unseen_quota(load) ? load->throttled_time : load->in_throttled_periods;
    return cpu_load_is_throttled(load) &&
           (throttled >= load->nanos / 2 || !cpu_load_is_saturated(load));
}

static void say_quota(struct finding *finding, const struct cpu_load *load) {
    if (cpu_load_has_unseen_quota(load))
        finding_say(finding, "A CPU quota outside the JVM's container, such as its pod's,");
    else
        finding_say(finding, "A CPU quota of %s%s", cpu_load_text_quota(load->quota).text,
                    load->has_quota_changed ? ", which changed meanwhile," : "");
    finding_say(finding, " throttled the JVM %s.", cpu_load_text_throttling(load).text);
}

static bool judge_cpu_quota(struct context *context, const struct evidence *evidence,
                            struct finding *finding) {
    struct cpu_load load = cpu_load_of(context->profile, evidence->group);
    if (!cpu_load_is_throttled(&load))
        return false;
    uint64_t waited = cpu_waits_of(context, evidence->group);
    uint64_t recorded = profile_jvms(context->profile, NULL)[evidence->group].recorded_nanos;
    /* The group's other processes are throttled too, and that is no loss to an idle JVM. */
    bool knows_waits =
        context->profile->intervals[INTERVAL_WAIT].smallest && !context->profile->selection.state;
    finding->nanos = knows_waits && (is_quota_the_cause(&load) || waited < load.throttled_time)
                         ? waited
                         : load.throttled_time;
    say_quota(finding, &load);
    if (waited && recorded && is_quota_the_cause(&load))
        finding_say(finding, " %s threads on average waited for a CPU.",
                    phrase_average(&(struct context){.recorded = recorded}, waited).text);
    if (load.used_of_exhausted < load.exhausted / 4 * 3)
        finding_say(finding,
                    " Other processes under that quota used %s of it; raise it, or move them.",
                    phrase_share(load.exhausted - load.used_of_exhausted, load.exhausted).text);
    else
        finding_say(finding, " Raise the container's CPU limit, or use less CPU.");
    finding->view = &views[waited ? VIEW_WALL : VIEW_CPU];
    return true;
}

const struct rule cpu_quota_rule = {"cpu-quota", THREAD_TIME, VIEW_WALL, .judge = judge_cpu_quota};

static void say_busy_machine(struct finding *finding, const struct cpu_load *load,
                             const struct cpu_shares *shares) {
    bool is_steal = shares->steal > shares->others;
    finding_say(finding, " %s",
                is_steal ? "The virtual machine's host is busy" : "The machine is busy");
    if (shares->nanos < load->all.nanos / 4 * 3)
        finding_say(finding, " for %s of the time",
                    phrase_share(shares->nanos, load->all.nanos).text);
    finding_say(finding, ": %s. %s", cpu_load_text_shares(shares).text,
                is_steal ? "Use dedicated CPUs, or another host." : "Move them, or the JVM.");
}

/* On a busy machine ready threads pile up however little the JVM needs, so their number is blamed
 * only if it has the CPUs to itself. */
static void say_cause(struct finding *finding, const struct cpu_load *load) {
    if (!load->all.nanos)
        finding_say(finding, " Look at the machine's load%s.",
                    load->nanos ? "" : " and at any CPU quota");
    else if (cpu_load_is_machine_busy(load))
        say_busy_machine(finding, load, &load->saturated);
    else if (cpu_load_is_saturated(load))
        finding_say(finding, " Its own threads outnumber its %s. Add CPUs, or do less at a time.",
                    cpu_load_text_cpus((double)load->all.capacity / (double)load->all.nanos).text);
    else if (load->all.steal >= load->all.process / 2 && load->all.steal > load->all.others)
        say_busy_machine(finding, load, &load->all);
    else
        finding_say(finding,
                    " Yet %s. Its threads may run in bursts, be bound to some CPUs, or be under a "
                    "quota outside the container.",
                    cpu_load_text_shares(&load->all).text);
}

/* Returns the JVM that waited most, and takes the waits that a quota explains out of the context.
 */
static uint32_t leave_out_throttled(struct context *context) {
    uint32_t worst = 0;
    uint64_t most = 0;
    for (uint32_t jvm = 0; jvm < context->profile->jvms.keys.count; jvm++) {
        struct cpu_load load = cpu_load_of(context->profile, jvm);
        uint64_t waited = cpu_waits_of(context, jvm);
        if (is_quota_the_cause(&load)) {
            context->cpu_waits -= waited < context->cpu_waits ? waited : context->cpu_waits;
        } else if (waited > most) {
            most = waited;
            worst = jvm;
        }
    }
    return worst;
}

/* The waits are summed over the JVMs, so it is judged once. */
static bool judge_cpu_shortage(struct context *context, const struct evidence *evidence,
                               struct finding *finding) {
    if (evidence->group != 0 || !lacks_cpus(context))
        return false;
    struct context rest = *context;
    struct cpu_load load = cpu_load_of(context->profile, leave_out_throttled(&rest));
    finding->nanos = rest.cpu_waits;
    finding_say(finding,
                "The JVM lacks CPUs: %s threads on average were ready to run but had none, while "
                "it got %s CPUs.",
                phrase_average(&rest, rest.cpu_waits).text, phrase_average(&rest, rest.cpu).text);
    say_cause(finding, &load);
    return lacks_cpus(&rest);
}

const struct rule cpu_shortage_rule = {"cpu-shortage", THREAD_TIME, VIEW_WALL,
                                       .judge = judge_cpu_shortage};
