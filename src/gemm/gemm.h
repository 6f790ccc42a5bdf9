/* The fixed-order engine on a vector ISA. Matmul, convolution and quantized matmul share it: an
 * operand is either a strided matrix or a callback that produces it a block at a time.
 *
 * It blocks, packs, splits work between threads, scales and narrows. The caller has validated the
 * operands and isolated them from the output, which only c may coincide with. On the scalar ISA an
 * op runs its own reference instead. */
#ifndef IK_GEMM_GEMM_H
#define IK_GEMM_GEMM_H

#include "core/kernels/matmul.h"
#include "drivers/loop.h"

/* The operands of a batch loop. */
enum { IK_GEMM_OUT, IK_GEMM_A, IK_GEMM_B, IK_GEMM_C };

/* A request for the part of an operand that starts at [row, column]. It spans at most one block of
 * k. A request for a is a single panel; one for b has panels as wide as the register tile. */
typedef struct ik_gemm_request {
    const ik_context *ctx;
    int64_t item;     /* the position in the batch loop */
    const char *data; /* the operand's data, moved to that item */
    int64_t row, column;
    ik_panels to; /* in ik_sum_dtype(out), or the complex type of that */
} ik_gemm_request;

/* Fills request->to, by hand or through ik_pack. It runs on any thread. */
typedef void ik_gemm_packer(const void *source, const ik_gemm_request *request);

typedef struct ik_gemm {
    ik_addmm_args args;   /* a bias is a c with a step of 0; item steps are ignored */
    const ik_loop *batch; /* NULL for one product */
    /* With a packer, only the `data` of that operand's matrix is used, and it may be NULL. */
    ik_gemm_packer *pack_a, *pack_b;
    const void *source;
    bool in_pairs; /* see pairs.h */
} ik_gemm;

/* Takes scratch memory, unless the product is small, then computes. Any extent may be 0. */
ik_status ik_gemm_compute(ik_call *call, const ik_gemm *gemm);

/* The name of the path that would compute the product, for logs. */
const char *ik_gemm_path_name(const ik_context *ctx, const ik_gemm *gemm);

/* Fills the panels from a matrix of any strides, widening its elements on the way. */
void ik_pack(const ik_context *ctx, const ik_panels *to, const ik_matrix *from);

/* Some of the panels' rows and columns. The part must start a panel, or lie within one. */
static inline ik_panels ik_panels_part(const ik_panels *whole, int64_t row, int64_t column,
                                       int64_t rows, int64_t columns) {
    const int64_t within = row * whole->width + column % whole->width;
    char *data = whole->data + column / whole->width * whole->step;
    return (ik_panels){data + within * ik_size_of(whole->dtype),
                       whole->dtype,
                       rows,
                       columns,
                       whole->width,
                       whole->step};
}

#endif
