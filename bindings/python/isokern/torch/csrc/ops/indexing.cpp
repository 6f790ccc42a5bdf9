// Writes and sums at positions that indices give, and may repeat. Reads stay with PyTorch.
#include "kernel.h"
#include <ATen/Parallel.h>
#include <c10/util/ScopeExit.h>
#include <omp.h>

namespace isokern {
namespace {

using namespace at::meta;

void start_from(const Tensor &y, const Tensor &x) {
    if (!y.is_same(x))
        y.copy_(x);
}

void scatter_add(const Results &y, const Tensor &x, int64_t dim, const Tensor &index,
                 const Tensor &source) {
    start_from(y[0], x);
    if (index.numel() == 0)
        return;
    const Tensor positions = with_axis(index), updates = with_axis(source);
    check(ik_scatter_add(context(), out(with_axis(y[0])),
                         in(updates.as_strided(positions.sizes(), updates.strides())),
                         in(positions), axis_of(x, dim), 0));
}

void index_add(const Results &y, const Tensor &x, int64_t dim, const Tensor &index,
               const Tensor &source, const Scalar &alpha) {
    const Tensor updates =
        alpha.equal(1) ? source : evaluated(source.scalar_type(), Expr(source) * Expr(alpha));
    start_from(y[0], x);
    check(ik_index_add(context(), out(with_axis(y[0])), in(with_axis(updates)),
                       in(index.reshape(-1)), axis_of(x, dim), 0));
}

Tensor embedding_backward(const Tensor &g, const Tensor &indices, int64_t count, int64_t padding,
                          bool by_frequency) {
    require_floats({g});
    require(g.dim() > 0 &&
                (indices.scalar_type() == at::kLong || indices.scalar_type() == at::kInt),
            "rows and their indices");
    const Tensor rows = indices.reshape(-1);
    Tensor sums = at::zeros({count, g.size(-1)}, g.options());
    check(ik_index_add(context(), out(sums), in(g.reshape({rows.numel(), g.size(-1)})), in(rows), 0,
                       0));
    if (by_frequency)
        evaluate(sums,
                 Expr(sums) /
                     Expr(at::bincount(rows, {}, count).clamp_min(1).unsqueeze(1).to(wide(sums))));
    if (padding >= 0 && padding < count)
        sums[padding].zero_();
    return sums;
}

// On several threads PyTorch reaches a repeated position in any order.
void on_one_thread(Call &call) {
    const int threads = at::get_num_threads();
    const auto restore = c10::make_scope_exit([threads] { omp_set_num_threads(threads); });
    omp_set_num_threads(1); // for this thread alone, unlike at::set_num_threads
    require(at::get_num_threads() == 1, "a compiler with PyTorch's OpenMP");
    call.run_original();
}

} // namespace

void serve_indexing() {
    serve("scatter_add", structured<structured_scatter_add>(scatter_add));
    serve("index_add", structured<structured_index_add>(index_add));
    serve("embedding_dense_backward", functional(embedding_backward));
    for (const char *name :
         {"_index_put_impl_", "index_copy", "max_unpool2d", "max_unpool3d", "put_"})
        serve(name, even_on_integers({on_one_thread}));
}

} // namespace isokern
