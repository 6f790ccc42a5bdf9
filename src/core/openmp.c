/* The default thread pool. It calls libgomp's entry point rather than using a pragma: oneDNN links
 * libgomp, and a pragma compiled by clang would bring a second runtime with a second pool. LLVM's
 * and Intel's runtimes export the same entry point. */
#include "core/threads.h"

#include "core/base.h"
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#if IK_WITH_OPENMP
void GOMP_parallel(void (*member)(void *), void *data, unsigned threads, unsigned flags);
int omp_get_thread_num(void);
int omp_get_num_threads(void);

typedef struct team_work {
    ik_task_fn *task;
    void *task_data;
    int32_t count;
} team_work;

static bool in_forked_child;

static void note_fork(void) { in_forked_child = true; }

__attribute__((constructor)) static void watch_for_forks(void) {
    pthread_atfork(NULL, NULL, note_fork);
}

bool ik_openmp_usable(void) { return !in_forked_child; }

/* The team may be smaller than asked for, as it is inside a caller's parallel region. */
static void run_team_member(void *data) {
    const team_work *work = data;
    for (int32_t i = omp_get_thread_num(); i < work->count; i += omp_get_num_threads())
        work->task(work->task_data, i);
}
#else
bool ik_openmp_usable(void) { return false; }
#endif

/* The whole team comes even for a few tasks: libgomp ends the threads that a smaller team leaves
 * out, and the next large call would have to start them again. */
void ik_openmp_for(int32_t team, int32_t count, ik_task_fn *task, void *task_data) {
    (void)team;
#if IK_WITH_OPENMP
    if (ik_openmp_usable()) {
        GOMP_parallel(run_team_member, &(team_work){task, task_data, count}, team, 0);
        return;
    }
#endif
    for (int32_t i = 0; i < count; i++)
        task(task_data, i);
}

int32_t ik_cpu_count(void) {
    cpu_set_t allowed;
    /* The call fails on a machine with more CPUs than a cpu_set_t holds. */
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return (int32_t)ik_min(ik_max(sysconf(_SC_NPROCESSORS_ONLN), 1), IK_MAX_THREADS);
    return CPU_COUNT(&allowed);
}
