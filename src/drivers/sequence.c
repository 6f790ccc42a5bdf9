#include "drivers/sequence.h"

#include "core/kernels/table.h"

void ik_sequence_of(ik_sequence *sequence, const ik_context *ctx, const ik_view *view,
                    ik_sequence_order order) {
    ik_loop_over(&sequence->loop, view, 1, ik_all_axes(view->ndim));
    if (order == IK_IN_MEMORY_ORDER)
        ik_loop_follow(&sequence->loop, 0);
    sequence->data = view->data;
    sequence->size = ik_size_of(view->dtype);
    sequence->copy = ctx->kernels->layout.copy_block[ik_size_slot(sequence->size)];
}

static char *locate(const ik_sequence *sequence, int64_t position) {
    ik_cursor at;
    ik_cursor_seek(&at, &sequence->loop, position);
    return sequence->data + at.offsets[0];
}

void *ik_sequence_run(const ik_sequence *sequence, int64_t first, int64_t n) {
    const ik_loop_axis *columns = &sequence->loop.axes[0];
    const bool dense =
        columns->steps[0] == sequence->size && first % columns->extent + n <= columns->extent;
    return dense ? locate(sequence, first) : NULL;
}

/* Moves whole rows together, so that short ones do not cost a call each. */
static void transfer(const ik_sequence *sequence, int64_t first, int64_t n, char *buffer,
                     bool writing) {
    const ik_loop_axis *columns = &sequence->loop.axes[0], *rows = &sequence->loop.axes[1];
    const int64_t size = sequence->size;
    while (n > 0) {
        const int64_t width = ik_min(n, columns->extent - first % columns->extent);
        const int64_t rows_left = rows->extent - first / columns->extent % rows->extent;
        const int64_t height = width == columns->extent ? ik_min(n / width, rows_left) : 1;
        char *elements = locate(sequence, first);
        if (writing)
            sequence->copy(&(ik_block){height, width, elements, rows->steps[0], columns->steps[0],
                                       buffer, width * size, size});
        else
            sequence->copy(&(ik_block){height, width, buffer, width * size, size, elements,
                                       rows->steps[0], columns->steps[0]});
        first += height * width;
        n -= height * width;
        buffer += height * width * size;
    }
}

void ik_sequence_read(const ik_sequence *sequence, int64_t first, int64_t n, void *buffer) {
    transfer(sequence, first, n, buffer, false);
}

void ik_sequence_write(const ik_sequence *sequence, int64_t first, int64_t n, void *buffer) {
    transfer(sequence, first, n, buffer, true);
}
