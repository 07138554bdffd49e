/* The rows of the tables of sites and of pools, which the report and `top` print. */
#pragma once
#include "cli/analysis/labels.h"
#include "cli/base/fit.h"
#include "cli/profile/ranking.h"

/* The rows to rank, and how to weigh them. */
struct ranking_request {
    const struct analysis *analysis;
    const struct folded_lines *measure;
    unsigned activities;
    bool keeps_idle;
};

struct ranking {
    struct ranked *rows; /* Largest first. The caller frees them. NULL when out of memory. */
    size_t count;
    uint64_t total;
};

struct ranking site_ranking_build(const struct ranking_request *request);

/* Pools that were busy in other activities follow, with no weight. */
struct ranking pool_ranking_build(const struct ranking_request *request);

/* A site's label, with its action shortened before its method is. */
struct fitted site_fit(const struct analysis *analysis, uint32_t site, size_t width);

/* A frame's name, shortened as suits its kind. */
struct fitted frame_fit(const struct profile *profile, uint32_t frame, size_t width);

/* The share of its threads' time in which a pool was not idle; "-" if that is unknown. */
struct human_text pool_busy_share(const struct pool *pool);
