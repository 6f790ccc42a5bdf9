/* Packing a matrix into the microkernel's panels, and unpacking it. */
#include "core/catalogue.h"
#include "dispatch/entry.h"
#include "drivers/copy.h"
#include "drivers/parallel.h"
#include "drivers/transfer.h"
#include "gemm/pack.h"
#include "ops/matmul/layer.h"

/* Without panels, the data is a row-major matrix. */
static ik_status multiply_packed(ik_call *call, const ik_tensor *out, const ik_tensor *a,
                                 const ik_packed *weights, const ik_layer_options *options) {
    ik_tensor b = weights->tensor;
    b.data = weights->data;
    return ik_multiply_layer(call, out, a, &b, weights, options);
}

typedef struct packing_job {
    const ik_context *ctx;
    ik_panels to;
    ik_strided from;
} packing_job;

/* The items are panels. */
static void pack_panels(void *data, ik_share share) {
    const packing_job *job = data;
    const int64_t first = share.begin * job->to.width,
                  end = ik_min(share.end * job->to.width, job->to.columns);
    const ik_panels part = ik_panels_part(job->to, 0, first, job->to.rows, end - first);
    const ik_strided from = ik_at(job->from, 0, first);
    ik_pack(job->ctx, &part, &from);
}

/* Integers are packed for their dot instruction, if whole lanes keep within the bound. Floats are
 * not, because an a of f32 needs them as they are. */
static ik_panels choose_panels(const ik_context *ctx, const ik_view *b) {
    const int64_t k = b->shape[0], n = b->shape[1];
    const ik_microkernel *dot = ctx->kernels->matmul.dot[b->dtype][b->dtype];
    const int64_t width = ik_width_within_bound(ik_panel_width(ctx, b->dtype), n);
    enum { LEAST_K = 512 }; /* three more rows are then under 1% */
    const bool interleaves =
        dot && ik_dtype_in(b->dtype, IK_INTEGERS) && (k >= LEAST_K || k % dot->k_per_lane == 0);
    return ik_panels_of(NULL, b->dtype, k, n, width, interleaves ? dot->k_per_lane : 1);
}

static ik_status pack_matrix(ik_call *call, ik_packed **out, const ik_tensor *tensor) {
    ik_view b;
    IK_TRY(ik_check_pointer(call->name, out, "out"));
    IK_TRY(ik_view_input(call->name, &b, tensor, "b"));
    IK_TRY(ik_check_supported(call->name, &ik_matmul_family.ops[IK_OP_PACKED_MATMUL], b.dtype));
    if (b.ndim != 2)
        return IK_FAIL(call->name, IK_INVALID_SHAPE, "b is %s but must be a matrix, [k, n]",
                       ik_shape_text(&b).text);
    packing_job job = {call->ctx, choose_panels(call->ctx, &b),
                       ik_matrix(b.data, b.dtype, b.steps[0], b.steps[1])};
    const int64_t width = job.to.width, panels = width ? ik_ceil_div(job.to.columns, width) : 0;
    const ik_packed plan = {.multiply = multiply_packed,
                            .tensor = {.dtype = b.dtype, .ndim = 2},
                            .shape = {b.shape[0], b.shape[1]},
                            .width = width,
                            .k_per_lane = job.to.k_per_lane};
    IK_TRY(ik_new_packed(call, out, &plan, width ? panels : b.count,
                         width ? job.to.step : ik_size_of(b.dtype)));
    const ik_packed *made = *out;
    job.to.data = made->data;
    if (width) {
        ik_share_work(call->ctx, IK_COPY_NS_PER_BYTE * (double)made->bytes, panels, pack_panels,
                      &job);
    } else {
        ik_view copy;
        ik_view_dense(&copy, made->data, b.dtype, 2, b.shape);
        ik_copy_view(call->ctx, &copy, &b);
    }
    return IK_OK;
}

static ik_status unpack_matrix(ik_call *call, const ik_tensor *out, const ik_packed *weights) {
    ik_view to;
    IK_TRY(ik_check_pointer(call->name, weights, "weights"));
    if (weights->multiply != multiply_packed)
        return IK_FAIL(call->name, IK_INVALID_ARGUMENT, "the weights are not from ik_pack_matrix");
    IK_TRY(ik_view_output(call->name, &to, out, "out"));
    IK_TRY(ik_check_dtype(call->name, &to, weights->tensor.dtype));
    IK_TRY(ik_check_shape(call->name, &to, 2, weights->shape));
    const int64_t k = to.shape[0], n = to.shape[1],
                  per_lane = weights->width ? weights->k_per_lane : 1;
    const ik_panels panels = ik_panels_of(weights->data, to.dtype, k, n,
                                          weights->width ? weights->width : n, (int32_t)per_lane);
    const ik_strided matrix = ik_matrix(to.data, to.dtype, to.steps[0], to.steps[1]);
    /* Each place in a lane has every so-many-th row. */
    for (int64_t j = 0; j < n; j += panels.width) {
        for (int64_t first = 0; first < ik_min(per_lane, k); first++) {
            ik_strided rows = ik_at(matrix, first, j),
                       lanes = ik_at(ik_panel_at(&panels, 0, j), 0, first);
            rows.row_step *= per_lane;
            lanes.row_step *= per_lane;
            lanes.column_step *= per_lane;
            ik_transfer(call->ctx, ik_ceil_div(k - first, per_lane), ik_min(panels.width, n - j),
                        rows, lanes);
        }
    }
    return IK_OK;
}

ik_status ik_unpack_matrix(const ik_context *ctx, const ik_tensor *out, const ik_packed *weights) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, unpack_matrix(&call, out, weights));
}

ik_status ik_pack_matrix(const ik_context *ctx, ik_packed **out, const ik_tensor *b) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, pack_matrix(&call, out, b));
}
