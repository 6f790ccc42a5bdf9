/* Selection, for elements of one size. */
#include "core/kernels/element.h"
#include "core/kernels/elementwise.h"

static void where_run(const ik_run *run) {
    const ik_boolean *condition = run->in[0];
    const element *a = run->in[1], *b = run->in[2];
    element *out = run->out;
    for (int64_t i = 0; i < run->n; i++)
        out[i] = condition[i] ? a[i] : b[i];
}

void INSTALL_KERNELS(ik_elementwise_kernels *table) {
    table->where[ik_size_slot(sizeof(element))] = where_run;
}
