#include "platform/cgroups.h"

#include "platform/base.h"
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* For "unlimited", version 1 writes -1 or a number near 2^63, and version 2 writes "max". */
#define MOST_LIMIT ((int64_t)1 << 52)

/* Version 2 has one hierarchy for all controllers, which it lists under the name "". */
typedef struct hierarchy {
    const char *file_system, *controller;
} hierarchy;

static FILE *open_in(const char *folder, const char *name) {
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX ? fopen(path, "re") : NULL;
}

bool ik_read_numbers(int64_t *numbers, int32_t count, const char *folder, const char *name,
                     const char *key) {
    FILE *file = open_in(folder, name);
    if (!file)
        return false;
    char line[128];
    bool found = false;
    while (!found && fgets(line, sizeof line, file))
        found = strncmp(line, key, strlen(key)) == 0;
    fclose(file);
    char *rest = line + strlen(key);
    for (int32_t i = 0; found && i < count; i++) {
        const char *start = rest;
        numbers[i] = strtoll(start, &rest, 10);
        found = rest > start && numbers[i] >= 0 && numbers[i] < MOST_LIMIT;
    }
    return found;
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

void ik_visit_cgroups(const char *root, const char *controller, ik_cgroup_visitor *visit,
                      void *state) {
    const hierarchy hierarchies[] = {
        [IK_CGROUP_V1] = {"cgroup", controller}, [IK_CGROUP_V2] = {"cgroup2", ""}};
    for (ik_cgroup_version version = IK_CGROUP_V1; version <= IK_CGROUP_V2; version++) {
        group_folder folder;
        for (bool more = find_folder(&folder, root, &hierarchies[version]); more;) {
            visit(state, folder.path, version);
            char *slash = strrchr(folder.path + folder.mount_length, '/');
            more = slash != NULL;
            if (slash)
                *slash = '\0';
        }
    }
}
