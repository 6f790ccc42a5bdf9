/* The loops that the comparison cannot write in Python. */
#include "../bare_sleef.h"
#include "platform/pool.h"
#include <isokern/isokern.h>
#include <string.h>

IK_API ik_isa isa_of(const ik_context *ctx);
IK_API ik_status add_repeatedly(const ik_context *ctx, const ik_tensor *out, const ik_tensor *a,
                                const ik_tensor *b, int32_t repeats);
IK_API void run_bare_sleef(const char *op, float *out, const float *x, int32_t n, int32_t threads,
                           bool avx2);

ik_isa isa_of(const ik_context *ctx) {
    ik_context_options options = {.size = sizeof options};
    ik_context_get_options(ctx, &options);
    return options.isa;
}

ik_status add_repeatedly(const ik_context *ctx, const ik_tensor *out, const ik_tensor *a,
                         const ik_tensor *b, int32_t repeats) {
    ik_status status = IK_OK;
    for (int32_t i = 0; i < repeats && status == IK_OK; i++)
        status = ik_binary(ctx, IK_ADD, out, a, b);
    return status;
}

typedef struct shared_loop {
    const bare_loop *loop;
    float *out;
    const float *x;
    int64_t share;
} shared_loop;

static void run_share(void *data, int32_t index) {
    const shared_loop *work = data;
    work->loop->run(work->out + index * work->share, work->x + index * work->share, work->share);
}

/* `op` is one of the bare loops, and n is a multiple of 16 * threads. */
void run_bare_sleef(const char *op, float *out, const float *x, int32_t n, int32_t threads,
                    bool avx2) {
    const bare_loop *loop = ik_isa_supported(IK_ISA_NEON)              ? bare_sleef_neon
                            : ik_isa_supported(IK_ISA_AVX512) && !avx2 ? bare_sleef_avx512
                                                                       : bare_sleef_avx2;
    while (strcmp(loop->op, op) != 0)
        loop++;
    if (threads == 1)
        loop->run(out, x, n);
    else
        ik_pool_for(threads, run_share, &(shared_loop){loop, out, x, n / threads});
}
