/* A reshape is one strided copy whenever either side can be viewed in the other's shape. Otherwise
 * the elements pass, in order, through a buffer. */
#include "core/kernels.h"
#include "core/threads.h"
#include "dispatch/entry.h"
#include "ops/layout/operands.h"
#include "ops/layout/strided_copy.h"
#include "ops/layout/views.h"

enum { BUFFER_BYTES = 32768 };

/* A tensor's elements in the order of the reshape. */
typedef struct sequence {
    char *data;
    ik_loop_axis rows, columns;
    ik_loop loop;
} sequence;

typedef struct reshape_job {
    ik_block_kernel *copy;
    int64_t size;
    sequence to, from;
} reshape_job;

static void describe_sequence(sequence *s, const ik_view *view, ik_order order) {
    ik_loop_init(&s->loop);
    for (int32_t n = 0; n < view->ndim; n++) {
        const int32_t axis = ik_axis_in_order(view, order, n);
        ik_loop_push(&s->loop, &(ik_loop_axis){view->shape[axis], {view->steps[axis]}});
    }
    s->data = view->data;
    s->columns = s->loop.axes[0];
    s->rows = s->loop.axes[1];
}

/* Moves elements [begin, end) into the buffer if `s` is the source, else out of it. */
static void transfer(const reshape_job *job, const sequence *s, char *buffer, int64_t begin,
                     int64_t end) {
    const int64_t size = job->size, row_step = s->rows.steps[0], column_step = s->columns.steps[0];
    while (begin < end) {
        ik_cursor at;
        ik_cursor_seek(&at, &s->loop, begin);
        const int64_t columns = ik_min(s->columns.extent - at.index[0], end - begin);
        const int64_t rows = columns == s->columns.extent
                                 ? ik_min(s->rows.extent - at.index[1], (end - begin) / columns)
                                 : 1;
        char *start = s->data + at.offsets[0];
        if (s == &job->from)
            job->copy(&(ik_block){rows, columns, buffer, columns * size, size, start, row_step,
                                  column_step});
        else
            job->copy(&(ik_block){rows, columns, start, row_step, column_step, buffer,
                                  columns * size, size});
        begin += rows * columns;
        buffer += rows * columns * size;
    }
}

static void reshape_range(void *data, int32_t task, int64_t begin, int64_t end) {
    (void)task;
    const reshape_job *job = data;
    _Alignas(IK_CACHE_LINE) char buffer[BUFFER_BYTES];
    while (begin < end) {
        const int64_t next = ik_min(begin + BUFFER_BYTES / job->size, end);
        transfer(job, &job->from, buffer, begin, next);
        transfer(job, &job->to, buffer, begin, next);
        begin = next;
    }
}

static ik_status reshape(ik_call *call, const ik_tensor *out, const ik_tensor *x, ik_order order) {
    ik_view to, from;
    IK_TRY(read_operands(call, &to, &from, out, x, "x"));
    IK_TRY(ik_check_reshape(call->name, &from, &to, order));
    if (ik_view_reshape(&to, &from, order) || ik_view_reshape(&from, &to, order))
        return assign(call, &to, &from);

    IK_TRY(ik_isolate(call, &from, &to));
    reshape_job job;
    job.size = ik_size_of(to.dtype);
    job.copy = IK_KERNEL(call->ctx, layout.copy_block[ik_size_slot(job.size)]);
    describe_sequence(&job.to, &to, order);
    describe_sequence(&job.from, &from, order);
    const double total_ns = 2 * IK_COPY_NS_PER_BYTE * (double)(to.count * job.size);
    ik_parallel(call->ctx, ik_task_count(call->ctx, to.count, total_ns), to.count, reshape_range,
                &job);
    return IK_OK;
}

ik_status ik_reshape(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                     ik_order order) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, reshape(&call, out, x, order));
}
