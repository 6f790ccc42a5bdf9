#include "ops/quantize/panels.h"

#include "drivers/transfer.h"
#include "gemm/pack.h"
#include <string.h>

/* The bytes that a whole panel has in so many groups of a part. */
static int64_t panel_bytes(const ik_quantized *q, int32_t part, int64_t groups) {
    return groups * ik_items_per_group(q, part) * q->kernels->panel_rows *
           ik_size_of(q->views[part].dtype);
}

static int64_t bytes_along_k(const ik_quantized_product *p, int32_t part, int64_t groups) {
    return p->in_panels ? panel_bytes(&p->q, part, groups) : groups * ik_group_step(&p->q, part);
}

void ik_open_panel(ik_panel_reader *reader, const ik_quantized_product *p, const ik_cursor *item,
                   int64_t row, int64_t start, int64_t end) {
    const ik_quantized *q = &p->q;
    const int32_t shift = __builtin_ctz(q->packing.group_size);
    const int64_t rows = q->kernels->panel_rows, first = start >> shift;
    reader->p = p;
    reader->rows = ik_min(rows, p->gemm.args.n - row);
    reader->groups_left = (end - start) >> shift;
    reader->groups_staged = reader->groups_used = 0;
    for (int32_t part = IK_CODES; part <= IK_BIASES; part++) {
        const ik_view *view = &q->views[part];
        const int64_t *steps = &view->steps[view->ndim - 2];
        const char *panel = view->data + item->offsets[part] + row * steps[0];
        reader->at[part] = panel + bytes_along_k(p, part, first);
        /* Reading many rows abreast defeats the hardware's prefetcher. So if the next panel is one
         * run of memory, the kernel fetches it from start to end as it goes. */
        const bool is_run = view->dense && row + 2 * rows <= p->gemm.args.n;
        reader->ahead[part] = is_run ? panel + rows * steps[0] + panel_bytes(q, part, first) : NULL;
    }
}

/* Transposes some groups of a part into `to`, or if it is in panels already, widens them. */
static void stage(const ik_panel_reader *reader, int32_t part, int64_t groups, void *to,
                  ik_dtype dtype) {
    const ik_quantized *q = &reader->p->q;
    const ik_view *view = &q->views[part];
    const int64_t items = groups * ik_items_per_group(q, part), width = q->kernels->panel_rows;
    const ik_panels panel = ik_panels_of(to, dtype, items, reader->rows, width, 1);
    const ik_strided from = reader->p->in_panels
                                ? ik_dense((void *)reader->at[part], view->dtype, items, width)
                                : ik_matrix(reader->at[part], view->dtype,
                                            ik_step_from_end(view, 1), ik_step_from_end(view, 2));
    if (reader->rows < width)
        memset(to, 0, panel.step);
    ik_pack(q->ctx, &panel, &from);
}

ik_code_panel ik_read_block(ik_panel_reader *reader) {
    const ik_quantized_product *p = reader->p;
    const ik_quantized *q = &p->q;
    const int64_t groups =
        ik_min(IK_MATMUL_BLOCK >> __builtin_ctz(q->packing.group_size), reader->groups_left);
    ik_code_panel panel = {q->packing, groups, reader->at[IK_CODES], reader->at[IK_SCALES],
                           reader->at[IK_BIASES]};
    if (!p->in_panels) {
        stage(reader, IK_CODES, groups, reader->words, IK_U32);
        panel.words = reader->words;
    }
    if (!p->in_panels || q->views[IK_SCALES].dtype != q->dtype) {
        if (reader->groups_used == reader->groups_staged) {
            reader->groups_staged = ik_min(IK_STAGED_GROUPS, reader->groups_left);
            reader->groups_used = 0;
            for (int32_t part = IK_SCALES; part <= IK_BIASES; part++)
                stage(reader, part, reader->groups_staged, reader->floats[part - IK_SCALES],
                      q->dtype);
        }
        const int64_t place = reader->groups_used * q->kernels->panel_rows * ik_size_of(q->dtype);
        panel.scales = (char *)reader->floats[0] + place;
        panel.biases = (char *)reader->floats[1] + place;
        reader->groups_used += groups;
    }
    for (int32_t part = IK_CODES; part <= IK_BIASES; part++) {
        panel.ahead[part] = reader->ahead[part] ? reader->ahead[part] : panel.words;
        if (reader->ahead[part])
            reader->ahead[part] += panel_bytes(q, part, groups);
        reader->at[part] += bytes_along_k(p, part, groups);
    }
    reader->groups_left -= groups;
    return panel;
}
