/* Rotating pairs of elements. */
#include "core/kernels/rotary.h"
#include "scalar/typed.h"

static number entry(ik_strided table, int64_t row, int64_t pair) {
    const void *at = ik_address(table, row, pair);
    return table.dtype == DTYPE ? widen(*(const element *)at) : *(const number *)at;
}

static void rotate(const ik_rotation *r) {
    for (int64_t row = 0; row < r->rows; row++) {
        const element *x = (const element *)ik_address(r->x, row, 0);
        element *out = (element *)ik_address(r->out, row, 0);
        for (int64_t j = 0; j < r->pairs; j++) {
            const int64_t first = r->interleaved ? 2 * j : j;
            const int64_t second = r->interleaved ? 2 * j + 1 : r->pairs + j;
            const number a = widen(x[first]), b = widen(x[second]);
            const number c = entry(r->cos, row, j), s = entry(r->sin, row, j);
            out[first] = finish(a * c - b * s);
            out[second] = finish(b * c + a * s);
        }
    }
}

void INSTALL_KERNELS(ik_rotary_kernels *table) { table->rotate[DTYPE] = rotate; }
