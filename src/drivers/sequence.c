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

/* Moves whole rows together, so that short ones do not cost a call each. */
static void transfer(const ik_sequence *sequence, int64_t first, int64_t n, char *buffer,
                     bool writing) {
    const ik_loop_axis *columns = &sequence->loop.axes[0], *rows = &sequence->loop.axes[1];
    while (n > 0) {
        const int64_t width = ik_min(n, columns->extent - first % columns->extent);
        const int64_t rows_left = rows->extent - first / columns->extent % rows->extent;
        const int64_t height = width == columns->extent ? ik_min(n / width, rows_left) : 1;
        const ik_strided own =
            ik_matrix(locate(sequence, first), sequence->dtype, rows->steps[0], columns->steps[0]);
        const ik_strided tile = ik_dense(buffer, sequence->dtype, height, width);
        ik_transfer(sequence->ctx, height, width, writing ? own : tile, writing ? tile : own);
        first += height * width;
        n -= height * width;
        buffer += height * width * ik_size_of(sequence->dtype);
    }
}

const void *ik_sequence_fetch(const ik_sequence *sequence, int64_t first, int64_t n, void *buffer) {
    const void *run = ik_sequence_run(sequence, first, n);
    if (!run)
        transfer(sequence, first, n, buffer, false);
    return run ? run : buffer;
}

void ik_sequence_read(const ik_sequence *sequence, int64_t first, int64_t n, void *buffer) {
    transfer(sequence, first, n, buffer, false);
}

void ik_sequence_write(const ik_sequence *sequence, int64_t first, int64_t n, void *buffer) {
    transfer(sequence, first, n, buffer, true);
}
