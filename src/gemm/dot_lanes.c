#include "gemm/dot_lanes.h"

enum { LEAST_EXTENT = 24, TILE_COLUMNS = 16 };

/* Writes rows of pairs from the rows of `from`, whose columns run along k and start at `first`. */
static void pair_up(const ik_context *ctx, ik_i16 *to, int64_t rows, int64_t pairs, ik_matrix from,
                    int64_t first, int64_t k) {
    const int64_t count = ik_min(2 * pairs, k - first);
    from = ik_matrix_from(from, 0, first);
    ik_pack(ctx, &(ik_panels){(char *)to, IK_I16, rows, count, 2 * pairs, 0}, &from);
    for (int64_t row = 0; count % 2 && row < rows; row++)
        to[row * 2 * pairs + count] = 0;
}

static void pack_a(const void *source, const ik_gemm_request *request) {
    const ik_addmm_args *args = source;
    ik_matrix a = args->a;
    a.data = (char *)request->data;
    pair_up(request->ctx, (ik_i16 *)request->to.data, request->to.rows, request->to.columns,
            ik_matrix_from(a, request->row, 0), 2 * request->column, args->k);
}

static void pack_b(const void *source, const ik_gemm_request *request) {
    _Alignas(IK_CACHE_LINE) ik_i16 tile[TILE_COLUMNS * 2 * IK_MATMUL_BLOCK];
    const ik_addmm_args *args = source;
    const ik_panels *to = &request->to;
    const ik_matrix paired = {(char *)tile, to->dtype, sizeof(ik_u32),
                              to->rows * (int64_t)sizeof(ik_u32)};
    const int64_t most = ik_min(TILE_COLUMNS, to->width);
    ik_matrix b = ik_transposed(args->b);
    b.data = (char *)request->data;
    for (int64_t j = 0; j < to->columns; j += most) {
        const ik_panels part = ik_panels_part(to, 0, j, to->rows, ik_min(most, to->columns - j));
        pair_up(request->ctx, tile, part.columns, part.rows,
                ik_matrix_from(b, request->column + j, 0), 2 * request->row, args->k);
        ik_pack(request->ctx, &part, &paired);
    }
}

bool ik_gemm_suits_pairs(const ik_gemm *gemm) {
    const ik_addmm_args *args = &gemm->args;
    return ik_dtype_in(args->a.dtype, IK_SET(IK_U8) | IK_SET(IK_I8) | IK_SET(IK_I16)) &&
           ik_sum_dtype(args->out.dtype) == IK_U32 &&
           ik_min(ik_min(args->m, args->n), args->k) >= LEAST_EXTENT;
}

ik_gemm ik_gemm_in_pairs(const ik_gemm *gemm) {
    ik_gemm paired = {gemm->args, gemm->batch, pack_a, pack_b, &gemm->args, .in_pairs = true};
    paired.args.k = ik_ceil_div(gemm->args.k, 2);
    return paired;
}
