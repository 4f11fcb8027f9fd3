/* A container sees all of its host's CPUs, but its cgroup may allow it the time of only a few.
 * Threads beyond those use up the quota early in each period, and then all of them are stopped. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "cpus.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "layout.h"

#define NO_QUOTA INT64_MAX
#define PATH_NBYTES 4096

static FILE *open_in(const char *folder, const char *name) {
    char path[PATH_NBYTES];
    const int length = snprintf(path, sizeof path, "%s/%s", folder, name);
    return length < PATH_NBYTES ? fopen(path, "re") : NULL;
}

/* A word, such as "max", reads as 0. */
static void read_numbers(const char *folder, const char *name, int64_t *first, int64_t *second) {
    FILE *file = open_in(folder, name);
    if (!file) return;
    char text[64], *rest;
    if (fgets(text, sizeof text, file)) {
        *first = strtoll(text, &rest, 10);
        if (second) *second = strtoll(rest, NULL, 10);
    }
    fclose(file);
}

static int64_t quota_of_group(const char *folder, bool is_version_2) {
    int64_t quota = 0, period = 0;
    if (is_version_2) {
        read_numbers(folder, "cpu.max", &quota, &period);
    } else {
        read_numbers(folder, "cpu.cfs_quota_us", &quota, NULL);
        read_numbers(folder, "cpu.cfs_period_us", &period, NULL);
    }
    return quota > 0 && period > 0 ? (quota - 1) / period + 1 : NO_QUOTA;
}

/* The least quota from the mount point down to `group`, because a group's limit binds all below. */
static int64_t quota_along(const char *root, const char *mount, const char *group,
                           bool is_version_2) {
    char folder[PATH_NBYTES];
    const int length = snprintf(folder, sizeof folder, "%s%s%s", root, mount, group);
    if (length >= PATH_NBYTES) return NO_QUOTA;
    char *top = folder + strlen(root) + strlen(mount);
    int64_t least = quota_of_group(folder, is_version_2);
    for (char *slash; (slash = strrchr(top, '/'));) {
        *slash = 0;
        least = opsmith_least(least, quota_of_group(folder, is_version_2));
    }
    return least;
}

static bool lists_cpu(char *names) {
    while (names) {
        if (!strcmp(strsep(&names, ","), "cpu")) return true;
    }
    return false;
}

/* mountinfo writes a space or a backslash in a path as a backslash and three octal digits. */
static char *unescaped(char *path) {
    char *to = path;
    for (const char *from = path; *from; to++) {
        const bool is_escape = *from == '\\' && strspn(from + 1, "01234567") >= 3;
        *to = is_escape ? (char)strtol((char[]){from[1], from[2], from[3], 0}, NULL, 8) : *from;
        from += is_escape ? 4 : 1;
    }
    *to = 0;
    return path;
}

/* `line` is "id parent device top mount options... - type source options". A container often
 * mounts only its own part of the hierarchy, which starts at `top`. */
static int64_t quota_in_mount(const char *root, char *line, const char *group, bool is_version_2) {
    char *tail = strstr(line, " - ");
    if (!tail) return NO_QUOTA;
    *tail = 0;
    tail += strlen(" - ");
    const char *type = strsep(&tail, " ");
    strsep(&tail, " ");
    if (strcmp(type, is_version_2 ? "cgroup2" : "cgroup")) return NO_QUOTA;
    if (!is_version_2 && !lists_cpu(strsep(&tail, "\n"))) return NO_QUOTA;
    for (int skipped = 0; skipped < 3; skipped++) strsep(&line, " ");
    char *top = strsep(&line, " "), *mount = strsep(&line, " ");
    if (!mount) return NO_QUOTA;
    const size_t length = strcmp(unescaped(top), "/") ? strlen(top) : 0;
    const bool is_below = !strncmp(group, top, length) && (!group[length] || group[length] == '/');
    if (!is_below || !strncmp(group + length, "/..", 3)) return NO_QUOTA;
    return quota_along(root, unescaped(mount), group + length, is_version_2);
}

static int64_t quota_in_hierarchy(const char *root, const char *group, bool is_version_2) {
    FILE *mounts = open_in(root, "proc/self/mountinfo");
    if (!mounts) return NO_QUOTA;
    int64_t least = NO_QUOTA;
    char *line = NULL;
    for (size_t nbytes = 0; getline(&line, &nbytes, mounts) > 0;) {
        least = opsmith_least(least, quota_in_mount(root, line, group, is_version_2));
    }
    free(line);
    fclose(mounts);
    return least;
}

/* Each line is "id:controllers:group". The one hierarchy of version 2 lists no controllers. */
static int64_t quota_of_process(const char *root) {
    FILE *groups = open_in(root, "proc/self/cgroup");
    if (!groups) return NO_QUOTA;
    int64_t least = NO_QUOTA;
    char *line = NULL;
    for (size_t nbytes = 0; getline(&line, &nbytes, groups) > 0;) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        const char *group = strsep(&rest, "\n");
        if (!group) continue;
        const bool is_version_2 = !*controllers;
        if (is_version_2 || lists_cpu(controllers)) {
            least = opsmith_least(least, quota_in_hierarchy(root, group, is_version_2));
        }
    }
    free(line);
    fclose(groups);
    return least;
}

static int64_t allowed_cpus(void) {
#ifdef CPU_COUNT
    cpu_set_t cpus;
    if (!sched_getaffinity(0, sizeof cpus, &cpus)) return CPU_COUNT(&cpus);
#endif
    return sysconf(_SC_NPROCESSORS_ONLN);
}

int64_t opsmith_usable_cpus(const char *root) {
    return opsmith_most(opsmith_least(allowed_cpus(), quota_of_process(root)), 1);
}
