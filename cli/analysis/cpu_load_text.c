#include "cli/analysis/cpu_load_text.h"

#include "cli/base/humanize.h"
#include "common/units.h"

struct label cpu_load_text_cpus(double cpus) {
    return label_format("%.*g CPU%s", cpus < 100 ? 3 : 6, cpus, cpus == 1 ? "" : "s");
}

static double mean(const struct cpu_shares *shares, uint64_t time) {
    return (double)time / (double)shares->nanos;
}

struct label cpu_load_text_shares(const struct cpu_shares *shares) {
    bool has_steal = mean(shares, shares->steal) >= 0.05;
    struct label text = label_format("the JVM used %.2f of %s, %sother processes %.2f",
                                     mean(shares, shares->process),
                                     cpu_load_text_cpus(mean(shares, shares->capacity)).text,
                                     has_steal ? "" : "and ", mean(shares, shares->others));
    return has_steal ? label_format("%s, and the hypervisor took %.2f", text.text,
                                    mean(shares, shares->steal))
                     : text;
}

struct label cpu_load_text_quota(struct cpu_quota quota) {
    return label_format("%s (%g ms in each %g ms)", cpu_load_text_cpus(cpu_quota_cpus(quota)).text,
                        (double)quota.time / MILLISECOND, (double)quota.period / MILLISECOND);
}

struct label cpu_load_text_throttling(const struct cpu_load *load) {
    struct label time =
        label_format("for %s summed over the CPUs", humanize_time(load->throttled_time).text);
    if (cpu_load_has_unseen_quota(load))
        return time;
    return label_format("in %.0f%% of the periods, %s",
                        100.0 * (double)load->in_throttled_periods / (double)load->nanos,
                        time.text);
}
