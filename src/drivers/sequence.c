#include "drivers/sequence.h"

#include "drivers/transfer.h"

void ik_sequence_of(ik_sequence *sequence, const ik_context *ctx, const ik_view *view,
                    ik_sequence_order order) {
    ik_loop_over(&sequence->loop, view, 1, ik_all_axes(view->ndim));
    if (order == IK_IN_MEMORY_ORDER)
        ik_loop_follow(&sequence->loop, 0);
    sequence->data = view->data;
    sequence->dtype = view->dtype;
    sequence->ctx = ctx;
}

static char *locate(const ik_sequence *sequence, int64_t position) {
    ik_cursor at;
    ik_cursor_seek(&at, &sequence->loop, position);
    return sequence->data + at.offsets[0];
}

void *ik_sequence_run(const ik_sequence *sequence, int64_t first, int64_t n) {
    const ik_loop_axis *columns = &sequence->loop.axes[0];
    const bool dense = columns->steps[0] == ik_size_of(sequence->dtype) &&
                       first % columns->extent + n <= columns->extent;
    return dense ? locate(sequence, first) : NULL;
}

static void transfer(const ik_sequence *sequence, int64_t first, int64_t n, char *buffer,
                     ik_direction direction) {
    if (n > 0)
        ik_transfer_stretch(sequence->ctx, &(ik_stretch){&sequence->loop, .rows = 1, first, n},
                            ik_matrix(sequence->data, sequence->dtype, 0, 0),
                            ik_dense(buffer, sequence->dtype, 1, n), direction);
}

const void *ik_sequence_fetch(const ik_sequence *sequence, int64_t first, int64_t n, void *buffer) {
    const void *run = ik_sequence_run(sequence, first, n);
    if (!run)
        transfer(sequence, first, n, buffer, IK_TO_TILE);
    return run ? run : buffer;
}

void ik_sequence_read(const ik_sequence *sequence, int64_t first, int64_t n, void *buffer) {
    transfer(sequence, first, n, buffer, IK_TO_TILE);
}

void ik_sequence_write(const ik_sequence *sequence, int64_t first, int64_t n, void *buffer) {
    transfer(sequence, first, n, buffer, IK_FROM_TILE);
}
