/* /proc/meminfo describes the whole machine, even in a container. Any cgroup from the process's own
 * up to the top may set a lower limit, so each figure is the least that any of them allows. */
#include "core/memory/figures.h"

#include "core/base.h"
#include "core/error.h"
#include "core/options.h"
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* More than any machine has. cgroup v1 writes a number near 2^63 for "unlimited". */
#define NO_LIMIT ((int64_t)1 << 56)

enum { TIGHT_PERCENT = 85 };

/* The names that one version of cgroups uses. */
typedef struct hierarchy {
    const char *file_system, *controller;
    const char *limit_file, *usage_file, *cache_key;
} hierarchy;

static const hierarchy hierarchies[] = {
    {"cgroup", "memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file "},
    {"cgroup2", "", "memory.max", "memory.current", "inactive_file "},
};

static FILE *open_in(const char *folder, const char *name) {
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX ? fopen(path, "re") : NULL;
}

/* The number on the first line that starts with `key`, times `unit`; or else `otherwise`. */
static int64_t read_number(const char *folder, const char *name, const char *key, int64_t unit,
                           int64_t otherwise) {
    FILE *file = open_in(folder, name);
    if (!file)
        return otherwise;
    char line[128];
    bool found = false;
    while (!found && fgets(line, sizeof line, file))
        found = strncmp(line, key, strlen(key)) == 0;
    fclose(file);
    if (!found)
        return otherwise;
    char *end;
    const int64_t number = strtoll(line + strlen(key), &end, 10);
    return end > line + strlen(key) && number >= 0 && number < NO_LIMIT / unit ? number * unit
                                                                               : otherwise;
}

/* Whether a comma-separated list, which this takes apart, holds a word. */
static bool lists(char *list, const char *word) {
    while (list)
        if (strcmp(strsep(&list, ","), word) == 0)
            return true;
    return false;
}

/* Finds the process's cgroup in lines of "id:controllers:path". */
static bool find_group(char group[PATH_MAX], const char *root, const hierarchy *h) {
    FILE *file = open_in(root, "proc/self/cgroup");
    if (!file)
        return false;
    char line[PATH_MAX];
    bool found = false;
    while (!found && fgets(line, sizeof line, file)) {
        char *rest = line;
        strsep(&rest, ":");
        found = lists(strsep(&rest, ":"), h->controller) && rest;
        if (found)
            snprintf(group, PATH_MAX, "%s", strsep(&rest, "\n"));
    }
    fclose(file);
    return found;
}

/* mountinfo writes spaces and backslashes in a path as three octal digits after a backslash. */
static void unescape(char *path) {
    char *to = path;
    for (const char *from = path; *from; from++) {
        const bool escaped = from[0] == '\\' && strspn(from + 1, "01234567") >= 3;
        *to++ =
            (char)(escaped ? (from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0') : *from);
        from += escaped ? 3 : 0;
    }
    *to = '\0';
}

typedef struct group_folder {
    char path[PATH_MAX];
    size_t mount_length; /* of the start of the path that names the topmost visible cgroup */
} group_folder;

/* Whether a line of "id parent device top mount-point ... - file-system source options" mounts the
 * hierarchy from a top that is the group or above it. */
static bool mounts_group(group_folder *folder, char *line, const char *root, const hierarchy *h,
                         const char *group) {
    char *tail = strstr(line, " - "), *fields[5], *file_system[3];
    if (!tail)
        return false;
    *tail = '\0';
    tail += strlen(" - ");
    for (int32_t i = 0; i < IK_COUNT(fields); i++)
        fields[i] = strsep(&line, " ");
    for (int32_t i = 0; i < IK_COUNT(file_system); i++)
        file_system[i] = strsep(&tail, " \n");
    char *top = fields[3], *mount_point = fields[4];
    if (!mount_point || strcmp(file_system[0], h->file_system) != 0 ||
        (*h->controller && !lists(file_system[2], h->controller)))
        return false;
    unescape(top);
    unescape(mount_point);
    const size_t shared = strcmp(top, "/") == 0 ? 0 : strlen(top);
    if (strncmp(group, top, shared) != 0 || (group[shared] != '/' && group[shared] != '\0'))
        return false;
    folder->mount_length = strlen(root) + strlen(mount_point);
    return snprintf(folder->path, PATH_MAX, "%s%s%s", root, mount_point, group + shared) < PATH_MAX;
}

static bool find_folder(group_folder *folder, const char *root, const hierarchy *h) {
    char group[PATH_MAX];
    FILE *file = find_group(group, root, h) ? open_in(root, "proc/self/mountinfo") : NULL;
    if (!file)
        return false;
    char *line = NULL; /* an overlay's line can be of any length */
    size_t capacity = 0;
    bool found = false;
    while (!found && getline(&line, &capacity, file) > 0)
        found = mounts_group(folder, line, root, h, group);
    free(line);
    fclose(file);
    return found;
}

typedef struct bounds {
    int64_t total, available;
} bounds;

static void apply_limit(bounds *b, const char *folder, const hierarchy *h) {
    /* Version 1 also tells of a limit that is set above the mount. */
    const int64_t limit =
        ik_min(read_number(folder, h->limit_file, "", 1, NO_LIMIT),
               read_number(folder, "memory.stat", "hierarchical_memory_limit ", 1, NO_LIMIT));
    if (limit == NO_LIMIT)
        return;
    const int64_t usage = read_number(folder, h->usage_file, "", 1, 0);
    const int64_t cache = read_number(folder, "memory.stat", h->cache_key, 1, 0);
    b->total = ik_min(b->total, limit);
    b->available = ik_min(b->available, ik_max(limit - ik_max(usage - cache, 0), 0));
}

static void apply_limits(bounds *b, const char *root, const hierarchy *h) {
    group_folder folder;
    if (!find_folder(&folder, root, h))
        return;
    for (;;) {
        apply_limit(b, folder.path, h);
        char *slash = strrchr(folder.path + folder.mount_length, '/');
        if (!slash)
            return;
        *slash = '\0';
    }
}

bool ik_read_memory_figures(const char *root, ik_memory_figures *figures) {
    bounds b = {read_number(root, "proc/meminfo", "MemTotal:", 1024, NO_LIMIT),
                read_number(root, "proc/meminfo", "MemAvailable:", 1024, NO_LIMIT)};
    for (int32_t i = 0; i < IK_COUNT(hierarchies); i++)
        apply_limits(&b, root, &hierarchies[i]);
    *figures = (ik_memory_figures){sizeof *figures, b.total, ik_min(b.available, b.total)};
    return b.total < NO_LIMIT && b.available < NO_LIMIT;
}

ik_fit ik_would_fit_under(const char *root, uint64_t size) {
    ik_memory_figures figures;
    if (!ik_read_memory_figures(root, &figures))
        return IK_FIT_UNKNOWN;
    if (size > figures.available_bytes)
        return IK_FIT_WONT_FIT;
    const uint64_t in_use = figures.total_bytes - figures.available_bytes + size;
    return 100 * in_use > TIGHT_PERCENT * figures.total_bytes ? IK_FIT_TIGHT : IK_FIT_COMFORTABLE;
}

ik_status ik_memory_get_figures(ik_memory_figures *out) {
    ik_memory_figures figures;
    if (!ik_read_memory_figures("", &figures))
        return IK_FAIL(__func__, IK_UNSUPPORTED,
                       "neither /proc/meminfo nor a cgroup gives figures");
    return ik_write_options(__func__, out, &figures, sizeof figures,
                            IK_SIZE_THROUGH(ik_memory_figures, available_bytes));
}

ik_fit ik_memory_would_fit(uint64_t size) { return ik_would_fit_under("", size); }
