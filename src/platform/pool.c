/* A caller offers one task to each worker that it can hire, runs the rest, and then takes back
 * every offer that is still open. So it waits only for tasks that have begun, never for a thread
 * that could not start, has no CPU, or was lost in a fork. There is no lock for a fork to leave
 * held. */
#include "platform/pool.h"

#include "platform/base.h"
#include "platform/cpus.h"
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    /* Waking a thread takes tens of microseconds, so one stays awake through the gaps that an
     * interpreter leaves between calls. */
    SPIN_NS = 1000 * 1000,
    /* A microsecond or two. Then it yields, so that spinning takes no CPU that others want. */
    POLLS_PER_YIELD = 64,
    /* Tasks need 256 KB, and glibc takes the host's thread-local variables out of the rest. */
    STACK_BYTES = 1 << 20,
};

typedef enum state {
    ABSENT,  /* there is no thread yet */
    IDLE,    /* a caller may hire it */
    HIRED,   /* one has, and owns its fields until it is idle again */
    OFFERED, /* the worker and the caller race for the task */
    RUNNING, /* the worker won */
    DONE,
    CLOSED /* the library is being unloaded */
} state;

typedef struct job {
    ik_task_fn *task;
    void *task_data;
    int32_t count;
    atomic_int next; /* the first task that is neither offered nor claimed */
} job;

typedef struct worker {
    _Alignas(IK_CACHE_LINE) atomic_uint state;
    atomic_uint sleepers; /* threads that wait in the kernel for the state to change */
    job *job;
    int32_t task;
    struct worker *next_hired;
    pthread_t thread;
} worker;

static worker workers[IK_MAX_THREADS - 1];

static bool change(worker *w, state from, state to) {
    unsigned expected = from;
    return atomic_compare_exchange_strong(&w->state, &expected, to);
}

static void wake(worker *w) {
    if (atomic_load(&w->sleepers) > 0)
        syscall(SYS_futex, &w->state, FUTEX_WAKE_PRIVATE, INT32_MAX);
}

static void announce(worker *w, state news) {
    atomic_store(&w->state, news);
    wake(w);
}

static int64_t now_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static void relax(void) {
#ifdef __x86_64__
    __asm__ volatile("pause");
#else
    __asm__ volatile("isb");
#endif
}

/* Returns the next state that differs from `seen`. */
static state await_change(worker *w, state seen) {
    for (int64_t deadline = 0;;) {
        for (int32_t i = 0; i < POLLS_PER_YIELD; i++, relax()) {
            const state present = atomic_load(&w->state);
            if (present != seen)
                return present;
        }
        if (deadline == 0)
            deadline = now_ns() + SPIN_NS;
        if (now_ns() < deadline) {
            sched_yield();
            continue;
        }
        atomic_fetch_add(&w->sleepers, 1);
        syscall(SYS_futex, &w->state, FUTEX_WAIT_PRIVATE, seen, NULL);
        atomic_fetch_sub(&w->sleepers, 1);
        deadline = 0; /* even if the offer is gone by now, more are likely to come */
    }
}

static void run_unoffered_tasks(job *j) {
    while (atomic_load(&j->next) < j->count) {
        const int32_t task = atomic_fetch_add(&j->next, 1);
        if (task < j->count)
            j->task(j->task_data, task);
    }
}

static void *serve(void *data) {
    worker *w = data;
    for (state seen = atomic_load(&w->state); seen != CLOSED;) {
        if (seen != OFFERED) {
            seen = await_change(w, seen);
        } else if (change(w, OFFERED, RUNNING)) {
            w->job->task(w->job->task_data, w->task);
            run_unoffered_tasks(w->job);
            announce(w, seen = DONE);
        } else {
            seen = HIRED;
        }
    }
    return NULL;
}

/* The host's signals are for its own threads. Only a fault is delivered to a worker. */
static bool start_thread(worker *w) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};
    sigset_t blocked, callers;
    sigfillset(&blocked);
    for (int32_t i = 0; i < IK_COUNT(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_sigmask(SIG_SETMASK, &blocked, &callers);
    const bool started = pthread_create(&w->thread, &attributes, serve, w) == 0;
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    pthread_attr_destroy(&attributes);
    if (started) {
        pthread_setname_np(w->thread, "isokern");
        ik_place_thread(w->thread);
    }
    return started;
}

/* Callers that overlap share the CPUs: the pool outgrows those only for one call that asks. */
static bool may_start(int32_t index, int32_t wanted) {
    static atomic_int cpus;
    if (index >= wanted && cpus == 0)
        cpus = ik_cpu_count(IK_REAL_ROOT);
    return index < wanted || index < cpus - 1;
}

/* Lowest first, so that from call to call a task finds its data in the same core's cache. */
static int32_t hire(worker **list, int32_t wanted) {
    int32_t hired = 0;
    for (int32_t i = 0; i < IK_COUNT(workers) && hired < wanted; i++) {
        worker *w = &workers[i];
        if (!change(w, IDLE, HIRED)) {
            if (atomic_load(&w->state) != ABSENT)
                continue;
            if (!may_start(i, wanted) || !change(w, ABSENT, HIRED))
                break;
            if (!start_thread(w)) {
                atomic_store(&w->state, ABSENT);
                break;
            }
        }
        w->task = ++hired;
        *list = w;
        list = &w->next_hired;
    }
    *list = NULL;
    return hired;
}

void ik_pool_for(int32_t count, ik_task_fn *task, void *task_data) {
    worker *hired;
    job j = {task, task_data, count, 1 + hire(&hired, count - 1)};
    for (worker *w = hired; w; w = w->next_hired) {
        w->job = &j;
        announce(w, OFFERED);
    }
    task(task_data, 0);
    run_unoffered_tasks(&j);
    for (worker *w = hired; w; w = w->next_hired)
        if (atomic_load(&w->state) == OFFERED && change(w, OFFERED, HIRED))
            task(task_data, w->task);
    while (hired) {
        worker *w = hired;
        hired = w->next_hired;
        await_change(w, RUNNING);
        atomic_store(&w->state, IDLE);
    }
}

static void forget_workers(void) { memset(workers, 0, sizeof workers); }

__attribute__((constructor)) static void watch_for_forks(void) {
    pthread_atfork(NULL, NULL, forget_workers);
}

/* No thread may outlive the code that dlclose unmaps. A worker can be busy here only if the process
 * is exiting in the middle of a call, and is then left alone. */
__attribute__((destructor)) static void stop_workers(void) {
    for (worker *w = workers; w < workers + IK_COUNT(workers); w++) {
        if (w->state == IDLE && change(w, IDLE, CLOSED)) {
            wake(w);
            pthread_join(w->thread, NULL);
        }
    }
}
