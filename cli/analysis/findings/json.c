#include "cli/analysis/findings/json.h"

#include "cli/analysis/findings/deadlock.h"
#include <stdlib.h>

static void put_line(json_object *object, const struct profile *profile, uint32_t method,
                     uint32_t line) {
    json_put_text(object, "method", profile_method_name(profile, method));
    if (line)
        json_put_number(object, "line", line);
}

void json_put_site(json_object *object, const struct analysis *analysis, uint32_t number) {
    struct site site = analysis_sites(analysis, NULL)[number];
    json_put_text(object, "label", label_of_site(analysis, number).text);
    if (site.method != NO_METHOD) {
        put_line(object, analysis->profile, site.method, site.line);
        json_put_text(object, "origin", origin_names[analysis->methods[site.method].origin]);
    }
    json_put_text(object, "action", analysis_text(analysis, site.action));
}

static void put_cycle(json_object *cycle, const struct analysis *analysis,
                      const struct finding *finding) {
    const struct profile *profile = analysis->profile;
    const struct deadlocked_thread *thread;
    for (uint32_t i = 0; (thread = deadlock_member(profile, finding, i)) != NULL; i++) {
        json_object *step = json_put_object(cycle, NULL);
        struct path_step place = deadlock_place(analysis, thread);
        json_put_text(step, "thread", profile_name(profile, thread->name));
        if (place.method != NO_METHOD)
            put_line(step, profile, place.method, place.line);
        json_put_text(step, "lock", profile_name(profile, thread->lock));
        json_put_text(step, "owner", profile_name(profile, thread->owner));
    }
}

bool json_put_findings(json_object *object, const struct analysis *analysis,
                       const struct findings *findings, const struct provenance *provenance) {
    json_object *all = json_put_array(object, "findings");
    if (findings->obstacle)
        json_put_text(object, "findingsObstacle", findings->obstacle);
    for (const struct finding *finding = findings->all; finding < findings->all + findings->count;
         finding++) {
        json_object *entry = json_put_object(all, NULL);
        json_put_text(entry, "rule", finding->rule);
        json_put_text(entry, "text", finding->text.text);
        json_object_object_add(entry, "nanos", json_object_new_uint64(finding->nanos));
        json_put_text(entry, "view", finding->view->name);
        if (finding->method != NO_METHOD)
            json_put_text(entry, "method", profile_method_name(analysis->profile, finding->method));
        if (finding->site)
            json_put_site(json_put_object(entry, "site"), analysis, finding->site - 1);
        if (finding->holder_site)
            json_put_site(json_put_object(entry, "holder"), analysis, finding->holder_site - 1);
        if (finding->deadlock)
            put_cycle(json_put_array(entry, "cycle"), analysis, finding);
        json_object *path = json_put_array(entry, "path");
        for (size_t i = 0; i < finding->path_size; i++)
            put_line(json_put_object(path, NULL), analysis->profile, finding->path[i].method,
                     finding->path[i].line);
        char *command = finding_command(analysis, finding, provenance);
        if (!command)
            return false;
        json_put_text(entry, "command", command);
        free(command);
    }
    return true;
}
