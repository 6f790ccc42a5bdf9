/* The gradient of max pooling. */
#include "core/kernels/pool.h"
#include "scalar/typed.h"

/* Gradients that lie a step apart, as do their indices and the channels of their sums. */
typedef struct line {
    int64_t count, channel_step, grad_step, index_step;
} line;

IK_INLINE void add_line(line l, char *sums, int64_t pixel_step, const char *grad,
                        const char *indices, bool wide) {
    for (int64_t i = 0; i < l.count; i++) {
        const char *at = indices + i * l.index_step;
        const int64_t index = wide ? *(const int64_t *)at : *(const int32_t *)at;
        number *sum = (number *)(sums + i * l.channel_step + index * pixel_step);
        *sum = canonical(*sum + *(const number *)(grad + i * l.grad_step));
    }
}

IK_INLINE void unpool_with(const ik_unpooling *shared, bool wide) {
    const ik_unpooling u = *shared;
    const bool channels_last =
        u.channels > 1 && ik_abs(u.grad.item_step) < ik_abs(u.grad.column_step);
    const line l = channels_last
                       ? (line){u.channels, u.sums.item_step, u.grad.item_step, u.indices.item_step}
                       : (line){u.columns, 0, u.grad.column_step, u.indices.column_step};
    for (int64_t c = 0; c < (channels_last ? 1 : u.channels); c++)
        for (int64_t i = 0; i < u.rows; i++)
            for (int64_t j = 0; j < (channels_last ? u.columns : 1); j++)
                add_line(l, u.sums.data + c * u.sums.item_step, u.sums.column_step,
                         ik_box_at(u.grad, 0, c, i, j).data, ik_box_at(u.indices, 0, c, i, j).data,
                         wide);
}

static void unpool(const ik_unpooling *u) {
    if (u->indices.dtype == IK_I64)
        unpool_with(u, true);
    else
        unpool_with(u, false);
}

void INSTALL_KERNELS(ik_pool_kernels *table) { table->unpool[DTYPE] = unpool; }
