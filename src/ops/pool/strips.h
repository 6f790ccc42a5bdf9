/* Resizing row by row. Every row picks the same columns, so a task plans a strip of them once and
 * applies it to row after row. Where channels are dense they move together, as one pixel. */
#ifndef IK_OPS_POOL_STRIPS_H
#define IK_OPS_POOL_STRIPS_H

#include "core/kernels/pool.h"
#include "drivers/loop.h"
#include "ops/pool/paths.h"

/* A picker for so many lies on the stack. */
enum { IK_STRIP_PIXELS = 512, IK_MOST_SHUFFLES = 512 };

/* Some columns of consecutive output rows, which may run on through several planes. */
typedef struct ik_strip {
    int64_t first_column, columns;
    int64_t row, rows_left; /* the present row is one of those left */
    char *out;              /* the strip's part of that row */
    const char *x;          /* its plane */
    ik_cursor plane;
} ik_strip;

typedef struct ik_strips ik_strips;
typedef void ik_strip_fn(const ik_strips *job, ik_strip *strip);

struct ik_strips {
    const ik_context *ctx;
    const ik_view *views;
    const ik_window_axis *axes; /* for bilinear resizing */
    ik_loop planes;
    int64_t pixel_bytes, strip_width;
    ik_strip_fn *run;
};

void ik_plan_strips(ik_strips *job, const ik_context *ctx, const ik_view views[2]);
void ik_run_strips(ik_strips *job, int64_t strip_width, ik_strip_fn *run, double element_ns);

/* False after the strip's last row. */
bool ik_next_row(const ik_strips *job, ik_strip *strip);

/* Copies one pixel of a row of x for each of a strip's columns. */
typedef struct ik_picker {
    int64_t offsets[IK_STRIP_PIXELS]; /* the caller's to fill, from columns that never go back */
    ik_pick pick;
    ik_shuffle shuffles[IK_MOST_SHUFFLES];
    int64_t shuffle_count;
    ik_pick_kernel *pick_kernel;
    ik_shuffle_kernel *shuffle_kernel;
} ik_picker;

void ik_plan_picker(ik_picker *picker, const ik_strips *job, const ik_strip *strip,
                    int64_t to_step);

static inline void ik_run_picker(const ik_picker *picker, char *to, const char *row) {
    if (picker->shuffle_count)
        picker->shuffle_kernel(to, row, picker->shuffles, picker->shuffle_count);
    else
        picker->pick_kernel(to, row, &picker->pick);
}

#endif
