#include "platform/cpus.h"

#include "platform/base.h"
#include "platform/cgroups.h"
#include <isokern/context.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_CPUS = 8192 }; /* that Linux can be built for */

typedef struct cpu_mask {
    cpu_set_t sets[MOST_CPUS / CPU_SETSIZE];
} cpu_mask;

/* NULL unless an OpenMP runtime is loaded, for oneDNN or for the host. */
__attribute__((weak)) int omp_get_proc_bind(void);
__attribute__((weak)) int omp_get_num_places(void);
__attribute__((weak)) int omp_get_place_num_procs(int place);
__attribute__((weak)) void omp_get_place_proc_ids(int place, int *cpus);

/* Under OMP_PROC_BIND, libgomp pins the main thread as it loads. Its places keep the other CPUs. */
static void add_openmp_places(cpu_mask *mask) {
    if (!omp_get_num_places || !omp_get_proc_bind())
        return;
    for (int place = 0; place < omp_get_num_places(); place++) {
        const int count = omp_get_place_num_procs(place);
        int *cpus = calloc(count, sizeof *cpus);
        if (!cpus)
            return;
        omp_get_place_proc_ids(place, cpus);
        for (int i = 0; i < count; i++)
            CPU_SET_S(cpus[i], sizeof *mask, mask->sets);
        free(cpus);
    }
}

/* Each thread has its own mask, and the calling one may be pinned. */
static cpu_mask allowed_cpus(void) {
    cpu_mask mask = {0}, callers = {0};
    sched_getaffinity(getpid(), sizeof mask, mask.sets);
    sched_getaffinity(0, sizeof callers, callers.sets);
    CPU_OR_S(sizeof mask, mask.sets, mask.sets, callers.sets);
    add_openmp_places(&mask);
    return mask;
}

static void apply_quota(void *state, const char *folder, ik_cgroup_version version) {
    int64_t *cpus = state, quota_and_period[2];
    const bool limited =
        version == IK_CGROUP_V2
            ? ik_read_numbers(quota_and_period, 2, folder, "cpu.max", "")
            : ik_read_numbers(&quota_and_period[0], 1, folder, "cpu.cfs_quota_us", "") &&
                  ik_read_numbers(&quota_and_period[1], 1, folder, "cpu.cfs_period_us", "");
    if (limited && quota_and_period[1] > 0)
        *cpus = ik_min(*cpus, ik_ceil_div(quota_and_period[0], quota_and_period[1]));
}

int32_t ik_cpu_count(const char *root) {
    const cpu_mask mask = allowed_cpus();
    int64_t cpus = ik_min(CPU_COUNT_S(sizeof mask, mask.sets), IK_MAX_THREADS);
    ik_visit_cgroups(root, "cpu", apply_quota, &cpus);
    return (int32_t)ik_max(cpus, 1);
}

void ik_place_thread(pthread_t thread) {
    const cpu_mask mask = allowed_cpus();
    cpu_mask others = mask;
    CPU_CLR_S(sched_getcpu(), sizeof others, others.sets);
    pthread_setaffinity_np(thread, sizeof others, others.sets); /* fails if there are none */
    pthread_setaffinity_np(thread, sizeof mask, mask.sets);
}
