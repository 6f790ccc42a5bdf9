#include "gemm/dot_lanes.h"

#include "drivers/transfer.h"
#include "gemm/pack.h"
#include "gemm/plan.h"
#include <string.h>

enum { TILE_COLUMNS = 16 }; /* of b, which pass through L1 together to be transposed */

/* Writes dense rows of `lanes`, from lane `first` of the rows of `from`, with zeros beyond k. */
static void fill_lanes(const ik_gemm_plan *plan, char *to, int64_t rows, int64_t lanes,
                       ik_strided from, int64_t first) {
    const int64_t per_lane = plan->kernel->k_per_lane, room = lanes * per_lane;
    const int64_t count = ik_min(room, plan->whole_k - first * per_lane);
    const ik_strided tile = ik_dense(to, plan->kernel->input, rows, room);
    ik_transfer(plan->ctx, rows, count, tile, ik_at(from, 0, first * per_lane));
    for (int64_t row = 0; count < room && row < rows; row++)
        memset(ik_address(tile, row, count), 0, (room - count) * tile.column_step);
}

void ik_produce_lanes_of_a(const void *state, const ik_gemm_request *request) {
    const ik_gemm_plan *plan = state;
    ik_strided a = plan->args.a;
    a.data = (char *)request->data + request->offset;
    fill_lanes(plan, request->to.data, request->to.rows, request->to.columns,
               ik_at(a, request->row, 0), request->column);
}

void ik_produce_lanes_of_b(const void *state, const ik_gemm_request *request) {
    _Alignas(IK_CACHE_LINE) ik_u32 tile[TILE_COLUMNS * IK_MATMUL_BLOCK];
    const ik_gemm_plan *plan = state;
    const ik_panels *to = &request->to;
    const ik_strided lanes = ik_transposed(ik_dense(tile, to->dtype, TILE_COLUMNS, to->rows));
    const int64_t most = ik_min(TILE_COLUMNS, to->width);
    ik_strided b = ik_transposed(plan->args.b);
    b.data = (char *)request->data + request->offset;
    for (int64_t j = 0; j < to->columns; j += most) {
        const ik_panels part = ik_panels_part(*to, 0, j, to->rows, ik_min(most, to->columns - j));
        fill_lanes(plan, lanes.data, part.columns, part.rows, ik_at(b, request->column + j, 0),
                   request->row);
        ik_pack(plan->ctx, &part, &lanes);
    }
}
