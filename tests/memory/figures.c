/* Memory figures and CPU quotas, from imitations of /proc and /sys in a temporary folder. */
#include "core/memory/figures.h"
#include "platform/cpus.h"
#include "support/harness.h"
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static char root[PATH_MAX / 2];

static void make_root(void) {
    const char *temporary = getenv("TMPDIR");
    snprintf(root, sizeof root, "%s/isokern-XXXXXX", temporary ? temporary : "/tmp");
    ck_assert_ptr_nonnull(mkdtemp(root));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_root(void) {
    ck_assert_int_eq(nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
}

static void put(const char *name, const char *text) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    fputs(text, file);
    fclose(file);
}

static void put_machine(void) {
    put("proc/meminfo", "MemTotal:        1000 kB\nMemFree:  100 kB\nMemAvailable:     600 kB\n");
}

static void put_version_2(const char *group) {
    put("proc/self/cgroup", group);
    put("proc/self/mountinfo", "21 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
                               "30 21 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n");
}

#define EXPECT_FIGURES(total, available)                       \
    do {                                                       \
        ik_memory_figures figures;                             \
        ck_assert(ik_read_memory_figures(root, &figures));     \
        ck_assert_uint_eq(figures.total_bytes, total);         \
        ck_assert_uint_eq(figures.available_bytes, available); \
    } while (0)

START_TEST(a_machine_without_limits) {
    put_machine();
    EXPECT_FIGURES(1024000, 614400);
    put_version_2("0::/\n");
    put("sys/fs/cgroup/memory.max", "max\n");
    put("sys/fs/cgroup/memory.current", "900000\n");
    EXPECT_FIGURES(1024000, 614400);
    put("sys/fs/cgroup/memory.max", "5000000\n");
    EXPECT_FIGURES(1024000, 614400);
}
END_TEST

START_TEST(version_2_takes_the_least_of_all_ancestors) {
    put_machine();
    put_version_2("0::/pod/job\n");
    put("sys/fs/cgroup/pod/job/memory.max", "400000\n");
    put("sys/fs/cgroup/pod/job/memory.current", "150000\n");
    put("sys/fs/cgroup/pod/job/memory.stat", "anon 5\nactive_file 7\ninactive_file 50000\n");
    put("sys/fs/memory.max", "1\n"); /* above the mount, and so no cgroup */
    EXPECT_FIGURES(400000, 300000);
    put("sys/fs/cgroup/pod/memory.max", "500000\n");
    put("sys/fs/cgroup/pod/memory.current", "480000\n");
    EXPECT_FIGURES(400000, 20000);
    put("sys/fs/cgroup/pod/memory.current", "500001\n");
    EXPECT_FIGURES(400000, 0);
}
END_TEST

START_TEST(the_point_of_throttling_is_a_limit) {
    put_machine();
    put_version_2("0::/job\n");
    put("sys/fs/cgroup/job/memory.max", "max\n");
    put("sys/fs/cgroup/job/memory.high", "300000\n");
    put("sys/fs/cgroup/job/memory.current", "100000\n");
    EXPECT_FIGURES(300000, 200000);
}
END_TEST

START_TEST(a_cpu_quota_rounds_up_to_whole_cpus) {
    const int32_t cpus = ik_cpu_count(root);
    put_version_2("0::/pod/job\n");
    put("sys/fs/cgroup/pod/job/cpu.max", "max 100000\n");
    ck_assert_int_eq(ik_cpu_count(root), cpus);
    put("sys/fs/cgroup/pod/job/cpu.max", "150000 100000\n");
    ck_assert_int_eq(ik_cpu_count(root), ik_min(cpus, 2));
    put("sys/fs/cgroup/pod/cpu.max", "100000 100000\n");
    ck_assert_int_eq(ik_cpu_count(root), 1);

    put("proc/self/cgroup", "3:cpuset:/\n2:cpu,cpuacct:/job\n");
    put("proc/self/mountinfo", "31 1 0:27 / /cpu ro - cgroup cgroup rw,cpu,cpuacct\n");
    put("cpu/job/cpu.cfs_period_us", "100000\n");
    put("cpu/job/cpu.cfs_quota_us", "-1\n");
    ck_assert_int_eq(ik_cpu_count(root), cpus);
    put("cpu/job/cpu.cfs_quota_us", "20000\n");
    ck_assert_int_eq(ik_cpu_count(root), 1);
}
END_TEST

/* A container without a cgroup namespace: the mount's top is the container's own group. */
START_TEST(version_1_mounted_from_the_containers_group) {
    put_machine();
    put("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:blkio,memory:/docker/ab\n0::/\n");
    put("proc/self/mountinfo",
        "31 1 0:27 /docker/ab /cpu ro - cgroup cgroup rw,cpu,cpuacct\n"
        "32 1 0:28 /docker/a /neighbour ro - cgroup cgroup rw,blkio,memory\n"
        "33 1 0:28 /docker/ab /my\\040memory ro master:9 - cgroup cgroup rw,blkio,memory\n");
    put("my memory/memory.limit_in_bytes", "9223372036854771712\n");
    put("my memory/memory.usage_in_bytes", "100000\n");
    EXPECT_FIGURES(1024000, 614400);
    put("my memory/memory.stat",
        "inactive_file 1\nhierarchical_memory_limit 300000\ntotal_inactive_file 30000\n");
    EXPECT_FIGURES(300000, 230000);
    put("my memory/memory.limit_in_bytes", "200000\n");
    EXPECT_FIGURES(200000, 130000);
}
END_TEST

START_TEST(missing_or_garbled_files) {
    ck_assert_int_eq(ik_would_fit_under(root, 1), IK_FIT_UNKNOWN);
    put("proc/meminfo", "MemTotal: many\nMemAvailable: -5 kB\n");
    put("proc/self/cgroup", "\nnonsense\n1:memory\n0::/a\n");
    put("proc/self/mountinfo", "\n - \n1 2 - cgroup2\n1 2 3 /a/long/top /x\\ - cgroup2\n");
    ck_assert_int_eq(ik_would_fit_under(root, 1), IK_FIT_UNKNOWN);
    put_version_2("0::/\n");
    put("sys/fs/cgroup/memory.max", "4096\n");
    EXPECT_FIGURES(4096, 4096);
}
END_TEST

START_TEST(the_edges_of_each_fit) {
    put_machine();
    ck_assert_int_eq(ik_would_fit_under(root, 0), IK_FIT_COMFORTABLE);
    ck_assert_int_eq(ik_would_fit_under(root, 450 * 1024), IK_FIT_COMFORTABLE);
    ck_assert_int_eq(ik_would_fit_under(root, 450 * 1024 + 1), IK_FIT_TIGHT);
    ck_assert_int_eq(ik_would_fit_under(root, 600 * 1024), IK_FIT_TIGHT);
    ck_assert_int_eq(ik_would_fit_under(root, 600 * 1024 + 1), IK_FIT_WONT_FIT);
    ck_assert_int_eq(ik_would_fit_under(root, UINT64_MAX), IK_FIT_WONT_FIT);
}
END_TEST

START_TEST(this_system) {
    ik_memory_figures figures = {sizeof figures};
    const ik_status status = ik_memory_get_figures(&figures);
    if (status == IK_UNSUPPORTED) { /* as under an emulator that mounts no /proc */
        ck_assert_int_eq(ik_memory_would_fit(1), IK_FIT_UNKNOWN);
        return;
    }
    EXPECT_OK(status);
    ck_assert_uint_gt(figures.total_bytes, 1 << 20);
    ck_assert_uint_le(figures.available_bytes, figures.total_bytes);
    ck_assert_int_eq(ik_memory_would_fit(figures.total_bytes + 1), IK_FIT_WONT_FIT);
    EXPECT_ERROR(ik_memory_get_figures(&(ik_memory_figures){0}), IK_INVALID_ARGUMENT, "size");
}
END_TEST

void ADD_TESTS(TCase *tests) {
    tcase_add_checked_fixture(tests, make_root, remove_root);
    tcase_add_test(tests, a_machine_without_limits);
    tcase_add_test(tests, version_2_takes_the_least_of_all_ancestors);
    tcase_add_test(tests, version_1_mounted_from_the_containers_group);
    tcase_add_test(tests, the_point_of_throttling_is_a_limit);
    tcase_add_test(tests, a_cpu_quota_rounds_up_to_whole_cpus);
    tcase_add_test(tests, missing_or_garbled_files);
    tcase_add_test(tests, the_edges_of_each_fit);
    tcase_add_test(tests, this_system);
}
