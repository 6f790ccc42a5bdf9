/* process SCENARIO: what only a fresh process can show, such as its threads under some environment.
 * The exit status is 0 if all is well. */
#include "cases/digest.h"
#include <dirent.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define REQUIRE(condition) ((condition) ? (void)0 : fail(#condition, __LINE__))

enum { SKIPPED = 77, PATIENCE_SECONDS = 600 };

static _Noreturn void fail(const char *condition, int line) {
    fprintf(stderr, "line %d: %s is false. %s\n", line, condition, ik_last_error());
    _Exit(EXIT_FAILURE);
}

/* Lists the threads other than the main one. */
static int32_t find_workers(pid_t workers[IK_MAX_THREADS]) {
    DIR *folder = opendir("/proc/self/task");
    REQUIRE(folder);
    int32_t count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        if (thread > 0 && thread != getpid())
            workers[count++] = thread;
    }
    closedir(folder);
    return count;
}

static ik_context *context_with(ik_engine engine, int32_t threads) {
    ik_context *ctx;
    REQUIRE(!ik_context_create(&ctx, &(ik_context_options){sizeof(ik_context_options),
                                                           .engine = engine, .threads = threads}));
    return ctx;
}

static void multiply_ones(const ik_context *ctx) {
    enum { N = 256 };
    static float ones[N * N], out[N * N];
    for (int32_t i = 0; i < N * N; i++)
        ones[i] = 1, out[i] = 0;
    const ik_tensor *x = IK_DENSE(ones, IK_F32, N, N);
    REQUIRE(!ik_matmul(ctx, IK_DENSE(out, IK_F32, N, N), x, x));
    for (int32_t i = 0; i < N * N; i++)
        REQUIRE(out[i] == N);
}

static void exp_of_zeros(const ik_context *ctx, int64_t count) {
    float *x = calloc(count, sizeof *x);
    REQUIRE(x && !ik_unary(ctx, IK_EXP, IK_DENSE(x, IK_F32, count), IK_DENSE(x, IK_F32, count)));
    for (int64_t i = 0; i < count; i++)
        REQUIRE(x[i] == 1);
    free(x);
}

static void default_product(void) { multiply_ones(NULL); }

static void product_on_each_engine(void) {
    multiply_ones(NULL);
    for (ik_engine engine = IK_ENGINE_REPRODUCIBLE; engine <= IK_ENGINE_FASTEST; engine++) {
        ik_context *ctx =
            engine != IK_ENGINE_ONEDNN || IK_WITH_ONEDNN ? context_with(engine, 2) : NULL;
        multiply_ones(ctx);
        ik_context_destroy(ctx);
    }
}

static void only_threads_with_work_start(void) {
    pid_t workers[IK_MAX_THREADS];
    ik_context *ctx = context_with(IK_ENGINE_AUTO, IK_MAX_THREADS);
    exp_of_zeros(ctx, 1 << 16);
    const int32_t count = find_workers(workers);
    REQUIRE(count >= 1 && count <= 3);
    ik_context_destroy(ctx);
}

/* libgomp has pinned this thread by now, but not the parent's. */
static void workers_escape_a_pinned_caller(void) {
    cpu_set_t parents, own, workers_cpus;
    pid_t workers[IK_MAX_THREADS];
    REQUIRE(!sched_getaffinity(getppid(), sizeof parents, &parents));
    REQUIRE(!sched_getaffinity(0, sizeof own, &own));
    if (CPU_COUNT(&parents) < 2 || CPU_COUNT(&own) > 1)
        exit(SKIPPED);
    exp_of_zeros(NULL, 1 << 20);
    REQUIRE(find_workers(workers) >= 1);
    REQUIRE(!sched_getaffinity(workers[0], sizeof workers_cpus, &workers_cpus));
    CPU_OR(&workers_cpus, &workers_cpus, &own);
    REQUIRE(CPU_COUNT(&workers_cpus) > 1);
}

static bool is_asleep(pid_t thread) {
    char path[64], line[512];
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", thread);
    FILE *file = fopen(path, "r");
    REQUIRE(file && fgets(line, sizeof line, file));
    fclose(file);
    return strstr(line, ") S ") != NULL;
}

static sem_t stalled;

static void stall(int signal_number) {
    (void)signal_number;
    sem_post(&stalled);
    for (;;)
        pause();
}

/* A worker stuck in a signal handler stands for one that other processes keep off the CPU. */
static void an_idle_worker_sleeps_and_is_not_waited_for(void) {
    pid_t workers[IK_MAX_THREADS];
    const ik_context *ctx = context_with(IK_ENGINE_AUTO, 2);
    exp_of_zeros(ctx, 1 << 18);
    REQUIRE(find_workers(workers) == 1);
    while (!is_asleep(workers[0]))
        usleep(1000);
    sem_init(&stalled, 0, 0);
    signal(SIGFPE, stall);
    REQUIRE(!tgkill(getpid(), workers[0], SIGFPE) && !sem_wait(&stalled));
    exp_of_zeros(ctx, 1 << 18);
    _Exit(EXIT_SUCCESS);
}

static void leave_address_space(int64_t spare_bytes) {
    char pages[64];
    FILE *file = fopen("/proc/self/statm", "r");
    REQUIRE(file && fgets(pages, sizeof pages, file));
    fclose(file);
    const rlim_t bytes = strtoll(pages, NULL, 10) * sysconf(_SC_PAGESIZE) + spare_bytes;
    REQUIRE(!setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes}));
}

static void some_threads_cannot_start(void) {
    pid_t workers[IK_MAX_THREADS];
    leave_address_space(40 << 20);
    exp_of_zeros(NULL, 1 << 22);
    const int32_t count = find_workers(workers);
    REQUIRE(count >= 1 && count < 63);
}

/* The call is a process's first, so that starting threads and growing the stack fall under the
 * limit. The hash of its output comes back through shared memory. */
static ik_status call_in_child(const ik_case *c, int64_t spare_bytes, uint64_t *hash) {
    const pid_t child = fork();
    if (child == 0) {
        ik_tensor tensors[IK_CASE_OPERANDS];
        for (int32_t k = 0; k < c->count; k++) {
            const ik_operand *o = &c->operands[k];
            tensors[k] = (ik_tensor){o->values ? o->values : calloc(ik_operand_bytes(o), 1),
                                     o->dtype, o->shape.ndim, o->shape.extents};
        }
        leave_address_space(spare_bytes);
        const ik_status status = c->spec.op.generator->call(NULL, c, tensors);
        *hash = ik_hash(IK_HASH_START, tensors[0].data, ik_operand_bytes(&c->operands[0]));
        _Exit((int)status);
    }
    int status;
    REQUIRE(waitpid(child, &status, 0) == child);
    if (!WIFEXITED(status))
        fprintf(stderr, "%s %s, with %ld bytes to spare: signal %d\n", c->spec.op.info->name,
                ik_dtype_name(c->spec.op.dtype), spare_bytes, WTERMSIG(status));
    REQUIRE(WIFEXITED(status));
    return (ik_status)WEXITSTATUS(status);
}

static void address_space_from_nothing_to_plenty(void) {
    uint64_t *hash =
        mmap(NULL, sizeof *hash, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int64_t refusals = 0;
    for (ik_typed_op op = {0}; ik_next_op(&op);) {
        const bool product = ik_is_plain_product(&op);
        if (op.dtype != IK_F32 && op.dtype != IK_BF16 && op.info->dtypes & IK_SET(IK_F32))
            continue;
        ik_case c;
        ik_case_make(&c, &(ik_case_spec){.op = op,
                                         .irregular = !product && op.dtype != IK_F32,
                                         .size = product ? 600 * 600 : 100000,
                                         .distribution = IK_VALUES_TYPICAL,
                                         .seed = op.id});
        REQUIRE(call_in_child(&c, (int64_t)1 << 40, hash) == IK_OK);
        const uint64_t expected = *hash;
        for (int64_t spare = 0; spare < (product ? 256 : 8) << 20;
             spare = spare * (product ? 3 : 8) / 2 + (64 << 10)) {
            const ik_status status = call_in_child(&c, spare, hash);
            REQUIRE(status == IK_OUT_OF_MEMORY || (status == IK_OK && *hash == expected));
            refusals += status != IK_OK;
        }
        ik_case_free(&c);
    }
    REQUIRE(refusals > 0);
}

#define SCENARIO(function) \
    { #function, function }

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
        SCENARIO(default_product),
        SCENARIO(product_on_each_engine),
        SCENARIO(only_threads_with_work_start),
        SCENARIO(workers_escape_a_pinned_caller),
        SCENARIO(an_idle_worker_sleeps_and_is_not_waited_for),
        SCENARIO(some_threads_cannot_start),
        SCENARIO(address_space_from_nothing_to_plenty),
    };
    alarm(PATIENCE_SECONDS); /* a hang must end as a failure */
    for (int32_t i = 0; argc == 2 && i < IK_COUNT(scenarios); i++) {
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            scenarios[i].run();
            return EXIT_SUCCESS;
        }
    }
    fail("the scenario is known", __LINE__);
}
