/* The fixed-order engine behind matmul, pointwise convolution and quantized matmul. It tiles,
 * packs, shares work between threads and applies the epilogue. The caller has validated the
 * operands and isolated them from the output, which only c may coincide with. */
#ifndef IK_GEMM_GEMM_H
#define IK_GEMM_GEMM_H

#include "core/kernels/matmul.h"
#include "drivers/loop.h"

/* The operands of the batch loop. */
enum { IK_GEMM_OUT, IK_GEMM_A, IK_GEMM_B, IK_GEMM_C };

/* A request for the part of b that starts at [row, column]: at most KC rows, in panels of NR
 * columns. */
typedef struct ik_gemm_request {
    const ik_context *ctx;
    int64_t offset; /* of the item, by the batch loop's steps */
    int64_t row, column;
    ik_panels to; /* in ik_factor_dtype */
} ik_gemm_request;

/* Fills request->to, by hand or through ik_pack. It runs on any thread. */
typedef void ik_gemm_producer(const void *state, const ik_gemm_request *request);

typedef enum ik_operand_form {
    IK_GEMM_STRIDED,  /* as `args` describes it */
    IK_GEMM_PACKED,   /* its data is panels of NR columns, already filled */
    IK_GEMM_PRODUCED, /* a part at a time, on request */
} ik_operand_form;

typedef struct ik_gemm_source {
    ik_operand_form form;
    ik_gemm_producer *produce;
    const void *state;
    /* 0, or the multiple of NR columns in which a produced b is made. Each request then starts at
     * such a unit, and has room for whole ones. */
    int64_t columns;
    int32_t k_per_lane; /* of a packed b: 1, or that of the dot microkernel */
} ik_gemm_source;

typedef struct ik_gemm {
    ik_addmm_args args; /* the bias is the same in every item */
    ik_gemm_source b;
    ik_loop batch;
} ik_gemm;

/* The same product as out' = b' @ a'. */
ik_addmm_args ik_transposed_product(const ik_addmm_args *args);

/* Plans the product, and runs it on the context's threads. Any extent may be 0. On the scalar ISA
 * it runs the reference, and b must be strided. *path names the way, for the log. A
 * query only plans. */
ik_status ik_compute_gemm(ik_call *call, const ik_gemm *gemm, const char **path);

/* The columns of a packed panel, for a real b of this dtype; 0 on the scalar ISA. */
int64_t ik_panel_width(const ik_context *ctx, ik_dtype dtype);

static inline double ik_gemm_flops(const ik_gemm *gemm) {
    const ik_addmm_args *args = &gemm->args;
    return 2 * (double)(gemm->batch.count * args->m * args->n) * (double)args->k;
}

#endif
